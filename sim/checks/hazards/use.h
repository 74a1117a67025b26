#pragma once

#include "sim/commands/completion.h"
#include "sim/core/findings/rules.h"
#include "sim/schedule/step.h"

namespace zesim::sim {

// What has to be remembered of a command that has run. It holds neither the command nor its memory.
struct Party {
  Moment moment;
  Place place;
  std::shared_ptr<const std::string> title;
  // Equal for two commands that write the same values, as far as that shows without running them. Else 0.
  size_t recipe;
  bool isFill;
  bool valuesShow;
};

// One access of it.
struct Use {
  std::shared_ptr<const Party> party;
  Mode mode;
  std::string role;
};
using SharedUse = std::shared_ptr<const Use>;

// Two accesses that nothing orders, and the bytes that both touch.
struct Hazard {
  SharedUse own;  // of the command that has just run
  SharedUse other;
  bool isOrderedInPractice;
  ByteRange span;  // from the first of those bytes to the last
  size_t bytes;

  [[nodiscard]] Rule rule() const;
};

// `holder` is the allocation that the bytes lie in, or null for a variable of a module.
void reportHazard(const Hazard& hazard, const Allocation* holder);

}  // namespace zesim::sim

#pragma once

#include <optional>

#include "sim/driver/context.h"
#include "sim/graph/plan/data/plan.h"
#include "zesim/abi/graph.h"

namespace zesim::sim {

// In elements, innermost dimension first (rule S4).
using UserStrides = std::array<uint32_t, abi::kArgumentDimensions>;

// What the caller set for one argument. Nothing about it has been checked (rule V3).
struct Binding {
  const void* address = nullptr;
  std::optional<UserStrides> strides;
  bool stridesAreStale = false;

  // For a new binding that brings no strides: they go (rules V4 and U5), or on one release stay (rule R3).
  void dropStrides();
};

// A binding whose address has been found in memory.
class BoundArgument {
 public:
  // Makes the checks of Intel's driver (rules X1 to X3), and refuses with `refusal`.
  // `argument` must outlive this.
  BoundArgument(const Argument& argument, size_t index, const Binding& binding, const Context& context,
                ze_result_t refusal);

  // Reports what Intel's driver overlooks. Returns false if running would touch memory outside the
  // allocation.
  [[nodiscard]] bool check() const;

  // Both arguments must have passed check().
  void warnIfPartlyOver(const BoundArgument& input) const;
  [[nodiscard]] bool isInput() const { return argument_->isInput; }

  // As the device would step through memory.
  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] const std::shared_ptr<Allocation>& allocation() const { return allocation_; }

 private:
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] std::string guessMistake() const;
  void checkStrides() const;
  [[nodiscard]] __int128 endWith(const Dims& strides) const;
  [[nodiscard]] bool fitsWith(const Dims& strides) const { return endWith(strides) <= allocation_->size; }

  const Argument* argument_;
  size_t index_;
  std::shared_ptr<Allocation> allocation_;
  bool stale_;
  bool stridesNibbles_ = false;
  Dims meant_;  // the caller's strides, outermost first, before the driver wraps or ignores them
  View view_;
};

}  // namespace zesim::sim

#pragma once

#include <map>
#include <optional>

#include "sim/core/tensor/byte_set.h"

namespace zesim::sim {

// A copy of some memory, to compare it with later.
class Snapshot {
 public:
  // The range overlaps none that was saved before.
  void save(ByteRange range);
  [[nodiscard]] bool startsAt(uintptr_t address) const { return pieces_.contains(address); }

  // The lowest saved address that holds something else now.
  [[nodiscard]] std::optional<uintptr_t> firstChange() const;
  // Whether all of the range was saved, and holds the same now.
  [[nodiscard]] bool isUnchanged(ByteRange range) const;

 private:
  std::map<uintptr_t, std::vector<std::byte>> pieces_;
};

}  // namespace zesim::sim

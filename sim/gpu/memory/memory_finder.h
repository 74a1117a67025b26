#pragma once

#include <bit>
#include <map>
#include <set>

#include "sim/driver/objects/context.h"
#include "sim/jit/run/launch.h"

namespace zesim::sim {

inline jit::Extent extentOf(const Allocation& allocation) {
  const size_t before = allocation.mappedBefore;
  return {std::bit_cast<uint64_t>(allocation.base) - before,
          before + allocation.size + allocation.mappedAfter};
}

// Tells a running kernel what lies behind the pointers that could not be traced to an argument's allocation.
class MemoryFinder {
 public:
  MemoryFinder(const Command& command, const Context& context, uint64_t job)
      : command_(command), context_(context), job_(job) {}

  jit::Found find(uint64_t address, bool isIndirect);
  // In the order in which they were allocated.
  [[nodiscard]] std::vector<std::shared_ptr<Allocation>> reached() const;

 private:
  const Command& command_;
  const Context& context_;
  uint64_t job_;
  std::mutex mutex_;
  // Until the end, in case another thread frees one meanwhile.
  std::map<std::shared_ptr<Allocation>, bool> held_;
  std::set<std::shared_ptr<const MemoryHistory>> histories_;
};

}  // namespace zesim::sim

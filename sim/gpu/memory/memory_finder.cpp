#include "sim/gpu/memory/memory_finder.h"

namespace zesim::sim {
namespace {

jit::Found asFound(const Allocation& allocation) {
  return {.allocation = extentOf(allocation),
          .writtenBits = allocation.writtenBits.get(),
          .isSeenByHost = allocation.type != ZE_MEMORY_TYPE_DEVICE};
}

}  // namespace

jit::Found MemoryFinder::find(uint64_t address, bool isIndirect) {
  const auto* pointer = std::bit_cast<const void*>(address);
  for (const Access& access : command_.accesses) {
    if (access.allocation->holds(pointer)) return asFound(*access.allocation);
  }
  auto allocation = context_.find(pointer);
  if (!allocation) {
    const auto found = process().memory.find(pointer);
    if (found.empty() || !found[0].isFreed()) return {};
    allocation = found[0].allocation;
    if (!allocation || job_ > allocation->lastJobAllowed) {
      const std::scoped_lock lock(mutex_);
      return {.freedBytes = found[0].size, .history = histories_.insert(found[0].history).first->get()};
    }
  }
  const std::scoped_lock lock(mutex_);
  held_[allocation] |= isIndirect;
  return asFound(*allocation);
}

std::vector<std::shared_ptr<Allocation>> MemoryFinder::reached() const {
  std::vector<std::shared_ptr<Allocation>> all;
  for (const auto& [allocation, isIndirect] : held_) {
    if (isIndirect) all.push_back(allocation);
  }
  std::ranges::sort(all, {}, &Allocation::id);
  return all;
}

}  // namespace zesim::sim

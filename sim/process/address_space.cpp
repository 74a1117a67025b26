#include "sim/process/address_space.h"

#include <sys/mman.h>

#include "sim/core/system/pages.h"
#include "sim/core/tensor/dims.h"

namespace zesim::sim {
namespace {

// These cost addresses and the kernel's mappings, but no memory.
constexpr size_t kMostQuarantined = 4096;
constexpr size_t kMostQuarantinedBytes = size_t{16} << 30U;

}  // namespace

std::shared_ptr<Allocation> AddressSpace::allocate(size_t size, size_t alignment, ze_memory_type_t type,
                                                   std::shared_ptr<const void> share,
                                                   std::shared_ptr<MemoryHistory> history) {
  const size_t mappedBytes = roundUp(static_cast<int64_t>(size + alignment), kPageSize);
  auto pages = allocatePages(mappedBytes);
  const auto start = reinterpret_cast<uintptr_t>(pages.get());
  std::byte* base = pages.get() + (alignment == 0 ? 0 : -start % alignment);
  std::shared_ptr<Allocation> allocation(
      new Allocation{
          .base = base, .size = size, .type = type, .backing = std::move(share), .history = history},
      [this, start](const Allocation* gone) {
        delete gone;
        quarantine(start);
      });
  const std::scoped_lock lock(mutex_);
  regions_.emplace(start, Region{std::move(pages), mappedBytes, allocation, size, type, std::move(history)});
  return allocation;
}

void AddressSpace::quarantine(uintptr_t start) {
  const std::scoped_lock lock(mutex_);
  const Region& region = regions_.at(start);
  // The memory goes back to the kernel, and the host faults on it as it would after a real free.
  std::ignore = mmap(region.pages.get(), region.mappedBytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
  quarantined_.push_back(start);
  quarantinedBytes_ += region.mappedBytes;
  while (quarantined_.size() > kMostQuarantined ||
         (quarantinedBytes_ > kMostQuarantinedBytes && quarantined_.size() > 1)) {
    quarantinedBytes_ -= regions_.extract(quarantined_.front()).mapped().mappedBytes;
    quarantined_.pop_front();
  }
}

std::vector<AddressSpace::Found> AddressSpace::find(const void* start, size_t bytes) const {
  const auto first = reinterpret_cast<uintptr_t>(start);
  std::vector<Found> found;
  const std::scoped_lock lock(mutex_);
  auto entry = regions_.upper_bound(first);
  if (entry != regions_.begin() && first - std::prev(entry)->first < std::prev(entry)->second.mappedBytes)
    --entry;
  for (; entry != regions_.end() && (entry->first <= first || entry->first - first < bytes); ++entry)
    found.push_back(
        {entry->second.allocation.lock(), entry->second.size, entry->second.type, entry->second.history});
  if (auto live = liveInDriver_.upper_bound(first); live != liveInDriver_.begin()) {
    if (const auto allocation = (--live)->second.lock(); allocation && allocation->holds(start))
      found.push_back({allocation, allocation->size, allocation->type});
  }
  if (auto freed = freedByDriver_.upper_bound(first); freed != freedByDriver_.begin()) {
    std::byte probe{};
    const auto& [base, region] = *--freed;
    if (first - base < region.size &&
        (!region.allocation.expired() || copyWhileReadable(&probe, start, 1) == 0))
      found.push_back({nullptr, region.size, region.type});
  }
  return found;
}

void AddressSpace::adopt(const std::shared_ptr<Allocation>& real) {
  const ByteRange range = real->range();
  forgetFreed(range);
  const std::scoped_lock lock(mutex_);
  liveInDriver_.erase(liveInDriver_.lower_bound(range.begin), liveInDriver_.lower_bound(range.end));
  liveInDriver_[range.begin] = real;
}

void AddressSpace::rememberFreed(const std::shared_ptr<Allocation>& allocation) {
  const std::scoped_lock lock(mutex_);
  liveInDriver_.erase(reinterpret_cast<uintptr_t>(allocation->base));
  if (freedByDriver_.size() == kMostQuarantined) freedByDriver_.erase(freedByDriver_.begin());
  freedByDriver_[reinterpret_cast<uintptr_t>(allocation->base)] = {
      .allocation = allocation->outlivesFree ? allocation : nullptr,
      .size = allocation->size,
      .type = allocation->type};
}

void AddressSpace::forgetFreed(ByteRange range) {
  const std::scoped_lock lock(mutex_);
  auto first = freedByDriver_.lower_bound(range.begin);
  if (first != freedByDriver_.begin() &&
      range.begin - std::prev(first)->first < std::prev(first)->second.size)
    --first;
  freedByDriver_.erase(first, freedByDriver_.lower_bound(range.end));
}

}  // namespace zesim::sim

#include "sim/driver/context.h"

#include "sim/core/system/pages.h"
#include "sim/core/tensor/dims.h"

namespace zesim::sim {

void* Context::allocate(size_t size, size_t alignment, ze_memory_type_t type) {
  const ze_result_t ifShort =
      type == ZE_MEMORY_TYPE_HOST ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  refuseUnless(size <= hostMemoryBytes(), ifShort, "{} bytes are more than the {} that this host has.", size,
               hostMemoryBytes());
  // Zeroed, as the kernel gives it. OpenVINO's language-model pipeline relies on that.
  const auto pages = allocatePages(size + alignment);
  std::byte* start =
      pages.get() + (alignment == 0 ? 0 : -reinterpret_cast<uintptr_t>(pages.get()) % alignment);
  auto allocation = std::make_shared<Allocation>(start, size, type, pages);
  allocation->reservation.emplace(size, ifShort);
  track(std::move(allocation));
  return start;
}

// Rule M11.
void Context::import(void* address, size_t size) {
  refuseUnless(find(address) == nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The context already tracks that memory.");
  const size_t lead = reinterpret_cast<uintptr_t>(address) % kPageSize;
  std::byte* base = static_cast<std::byte*>(address) - lead;
  refuseUnless(size <= hostMemoryBytes() && isMapped(base, lead + size), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The {} bytes to import are not all mapped in this process.", size);
  track(std::make_shared<Allocation>(base, roundUp(static_cast<int64_t>(lead + size), kPageSize),
                                     ZE_MEMORY_TYPE_HOST, nullptr));
}

void Context::track(std::shared_ptr<Allocation> allocation) {
  const std::scoped_lock lock(mutex_);
  allocation->id = ++lastId_;
  allocation->deviceAddress = nextDeviceAddress_;
  nextDeviceAddress_ += roundUp(static_cast<int64_t>(allocation->size), kPageSize);
  allocatedBytes_ += allocation->size;
  const void* base = allocation->base;
  const auto next = allocations_.upper_bound(base);
  nested_ |= next != allocations_.end() && allocation->offsetOf(next->first) < allocation->size;
  allocations_[base] = std::move(allocation);
}

// Rules M4 and M11.
std::shared_ptr<Allocation> Context::free(const void* address) {
  auto allocation = find(address);
  refuseUnless(allocation != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The pointer is not live memory of this context.");
  refuseUnless(allocation->base == address || !allocation->pages, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The pointer is {} bytes into its allocation, not at its start.",
               allocation->offsetOf(address));
  allocation->freed = true;
  const std::scoped_lock lock(mutex_);
  allocatedBytes_ -= allocation->size * allocations_.erase(allocation->base);
  return allocation;
}

std::shared_ptr<Allocation> Context::find(const void* address) const {
  const std::scoped_lock lock(mutex_);
  for (auto entry = allocations_.upper_bound(address); entry != allocations_.begin();) {
    const auto& allocation = (--entry)->second;
    if (allocation->offsetOf(address) < allocation->size) return allocation;
    if (!nested_) break;
  }
  return nullptr;
}

size_t Context::allocatedBytes() const {
  const std::scoped_lock lock(mutex_);
  return allocatedBytes_;
}

}  // namespace zesim::sim

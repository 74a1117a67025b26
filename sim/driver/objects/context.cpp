#include "sim/driver/objects/context.h"

#include "sim/checks/leaks.h"
#include "sim/core/system/call_stack.h"
#include "sim/core/system/pages.h"
#include "sim/driver/objects/driver.h"

namespace zesim::sim {
namespace {

// Never destroyed, since calls may come from exit handlers.
Budget& deviceMemory() {
  static auto& budget = *new Budget(machine().personality.memoryBytes);
  return budget;
}

void markFreed(const std::shared_ptr<Allocation>& allocation, FreePolicy policy) {
  if (allocation->history) allocation->history->freed = CallStack::here();
  scheduler().free(allocation, policy, currentCall);
  if (allocation->isReal) process().memory.rememberFreed(allocation);
}

}  // namespace

std::shared_ptr<const void> reserveMemory(size_t bytes, ze_result_t ifShort) {
  if (auto share = process().budget.take(bytes)) return share;
  throw Refusal(ifShort, Rule::FaultInjected,
                fmt::format("{} more bytes do not fit in the {} that --memory allows.", bytes,
                            machine().settings.memory));
}

std::shared_ptr<const void> reserveMemory(size_t bytes, ze_memory_type_t type) {
  const ze_result_t ifShort =
      type == ZE_MEMORY_TYPE_HOST ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  refuseUnless(bytes <= hostMemoryBytes(), ifShort, "{} bytes are more than the {} that this host has.",
               bytes, hostMemoryBytes());
  auto allowed = reserveMemory(bytes, ifShort);
  if (type == ZE_MEMORY_TYPE_HOST) return allowed;
  auto onDevice = deviceMemory().take(bytes);
  refuseUnless(onDevice != nullptr, ifShort, "{} more bytes do not fit in the device's {}.", bytes,
               machine().personality.memoryBytes);
  return std::make_shared<std::array<std::shared_ptr<const void>, 2>>(
      std::array{std::move(allowed), std::move(onDevice)});
}

size_t freeDeviceMemory() {
  const size_t own = std::min<size_t>(machine().personality.memoryBytes, hostMemoryBytes());
  return std::min(own - std::min(own, deviceMemory().used()),
                  machine().settings.memory - process().budget.used());
}

void refuseIfFreed(const void* address, size_t size, ze_result_t result, std::string_view what) {
  for (const AddressSpace::Found& found : process().memory.find(address, size)) {
    if (!found.isFreed()) continue;
    throw Refusal(result, Rule::UseAfterFree,
                  fmt::format("{} lies in {} that has been freed.{}", what,
                              describeAllocation(found.size, found.type), describe(found.history.get())));
  }
}

void Context::endWithProcess() { checkLeaks("process"); }

void Context::checkLeaks(std::string_view whatEnds) const {
  if (!machine().settings.checks.leaks) return;
  std::vector<std::shared_ptr<const Allocation>> left;
  std::unique_lock lock(mutex_);
  for (const auto& [start, allocation] : allocated_) left.push_back(allocation);
  lock.unlock();
  reportLeaks(std::move(left), whatEnds);
}

void Context::retire() {
  checkLeaks("context");
  // The NPU's queues have gone with it, and have said what they left undone.
  if (machine().personality.hasNpuQuirks) return;
  std::unique_lock lock(mutex_);
  const Allocations all = allocated_;
  lock.unlock();
  for (const auto& [start, allocation] : all) markFreed(allocation, FreePolicy::Plain);
}

void* Context::allocate(size_t size, size_t alignment, ze_memory_type_t type) {
  auto share = reserveMemory(size, type);
  refuseUnless(alignment <= hostMemoryBytes(), ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
               "This host cannot align memory to {} bytes.", alignment);
  std::shared_ptr<MemoryHistory> history;
  if (!machine().personality.hasNpuQuirks || machine().settings.checks.leaks)
    history = std::make_shared<MemoryHistory>(MemoryHistory{CallStack::here()});
  auto allocation = process().memory.allocate(size, alignment, type, std::move(share), std::move(history));
  void* start = allocation->base;
  track(std::move(allocation));
  return start;
}

void Context::adopt(void* address, size_t size, ze_memory_type_t type) {
  const std::shared_ptr<Allocation> allocation(
      new Allocation{.base = static_cast<std::byte*>(address), .size = size, .type = type, .isReal = true});
  process().memory.adopt(allocation);
  track(allocation);
}

// An import widens to whole pages, and tracked memory cannot be imported (rule M11).
void Context::import(void* address, size_t size, bool isReadOnly) {
  refuseUnless(find(address) == nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The context already tracks that memory.");
  const size_t lead = reinterpret_cast<uintptr_t>(address) % kPageSize;
  std::byte* base = static_cast<std::byte*>(address) - lead;
  refuseUnless(size <= hostMemoryBytes() && isMapped(base, lead + size), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The {} bytes to import are not all mapped in this process.", size);
  // The kernel pins the pages, so those that zesim handed out must stay even if they are freed.
  auto pinned = std::make_shared<std::vector<AddressSpace::Found>>(process().memory.find(address, size));
  refuseIfFreed(address, size, ZE_RESULT_ERROR_INVALID_ARGUMENT, "The memory to import");
  track(
      std::shared_ptr<Allocation>(new Allocation{.base = base,
                                                 .size = static_cast<size_t>(roundUp(lead + size, kPageSize)),
                                                 .type = ZE_MEMORY_TYPE_HOST,
                                                 .isProgramsOwn = true,
                                                 .isReadOnly = isReadOnly,
                                                 .backing = std::move(pinned)}));
}

void Context::track(std::shared_ptr<Allocation> allocation) {
  allocation->outlivesFree = machine().personality.hasNpuQuirks;
  const std::scoped_lock lock(mutex_);
  allocation->id = ++lastId_;
  allocation->deviceAddress = nextDeviceAddress_;
  nextDeviceAddress_ += roundUp(static_cast<int64_t>(allocation->size), kPageSize);
  allocatedBytes_ += allocation->size;
  const void* base = allocation->base;
  if (allocation->isProgramsOwn) {
    const auto next = imported_.upper_bound(base);
    importsNest_ |= next != imported_.end() && allocation->holds(next->first);
  }
  (allocation->isProgramsOwn ? imported_ : allocated_)[base] = std::move(allocation);
}

// An allocation is freed by its start, and an import by any pointer into it (rules M4 and M11).
void Context::free(const void* address, FreePolicy policy) {
  const auto allocation = find(address);
  if (!allocation) refuseIfFreed(address, 1, ZE_RESULT_ERROR_INVALID_ARGUMENT, "The pointer");
  refuseUnless(allocation != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The pointer is not live memory of this context.");
  refuseUnless(allocation->base == address || allocation->isProgramsOwn, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The pointer is {} bytes into its allocation, not at its start.",
               allocation->offsetOf(address));
  refuseUnless(!allocation->isMapping, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The pointer is virtual memory, which is unmapped and not freed.");
  remove(allocation, policy);
}

void Context::remove(const std::shared_ptr<Allocation>& allocation, FreePolicy policy) {
  markFreed(allocation, policy);
  const std::scoped_lock lock(mutex_);
  allocatedBytes_ -=
      allocation->size * (allocation->isProgramsOwn ? imported_ : allocated_).erase(allocation->base);
}

void Context::setResidency(const void* address, bool isResident) const {
  // A job that may have started already is not helped, however late zesim runs it.
  if (const auto allocation = find(address)) allocation->residency.set(isResident, scheduler().placements());
}

std::shared_ptr<Allocation> Context::find(const void* address) const {
  const std::scoped_lock lock(mutex_);
  for (const Allocations* kind : {&allocated_, &imported_}) {
    for (auto entry = kind->upper_bound(address); entry != kind->begin();) {
      if ((--entry)->second->holds(address)) return entry->second;
      if (kind != &imported_ || !importsNest_) break;
    }
  }
  return nullptr;
}

size_t Context::allocatedBytes() const {
  const std::scoped_lock lock(mutex_);
  return allocatedBytes_;
}

}  // namespace zesim::sim

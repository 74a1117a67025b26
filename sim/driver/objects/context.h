#pragma once

#include <map>

#include "sim/core/system/fork_safe_mutex.h"
#include "sim/driver/calls/handles.h"
#include "sim/driver/objects/own_memory.h"

namespace zesim::sim {

class Context : public Object {
 public:
  using Handle = ze_context_handle_t;
  static constexpr std::string_view kKind = "context";
  static constexpr auto kLoaderType = ZEL_HANDLE_CONTEXT;

  // Its memory goes with it.
  void retire() override;
  void endWithProcess() override;

  void* allocate(size_t size, size_t alignment, ze_memory_type_t type);
  // Memory that a real driver has allocated.
  void adopt(void* address, size_t size, ze_memory_type_t type);
  void import(void* address, size_t size, bool isReadOnly);
  // Pages that the driver has mapped. They go with `remove`, and not with `free`.
  void add(std::shared_ptr<Allocation> mapping) { track(std::move(mapping)); }
  void remove(const std::shared_ptr<Allocation>& allocation, FreePolicy policy);
  void free(const void* address, FreePolicy policy);
  // Of the whole allocation, as in Intel's GPU driver.
  void setResidency(const void* address, bool isResident) const;

  // The live allocation of this context that holds `address`, or null (rule M5).
  [[nodiscard]] std::shared_ptr<Allocation> find(const void* address) const;
  [[nodiscard]] size_t allocatedBytes() const;

  const std::shared_ptr<OwnMemory> ownMemory = std::make_shared<OwnMemory>();
  // Queues that are alive, those of immediate lists included.
  std::atomic<int> queues = 0;
  // If it mirrors a real driver's: that, and the device of its latest queue or list.
  struct {
    ze_context_handle_t handle = nullptr;
    std::atomic<ze_device_handle_t> device = nullptr;
    std::atomic<bool> hasUnseenMemory = false;  // that no allocating call made
  } real;

 private:
  using Allocations = std::map<const void*, std::shared_ptr<Allocation>>;
  void track(std::shared_ptr<Allocation> allocation);
  void checkLeaks(std::string_view whatEnds) const;

  mutable ForkSafeMutex mutex_;
  // Apart, since an import may start in the last page of an allocation, and so at the same address.
  Allocations allocated_;
  Allocations imported_;
  bool importsNest_ = false;  // so the nearest start is not the only candidate
  size_t allocatedBytes_ = 0;
  uint64_t lastId_ = 0;
  uint64_t nextDeviceAddress_ = 0x8000'0000;
};

// A share of the memory that `--memory` allows, held for as long as the result lives. Refuses with `ifShort`.
std::shared_ptr<const void> reserveMemory(size_t bytes, ze_result_t ifShort);

// The same, and a share of the device's own memory unless `type` is the host's.
std::shared_ptr<const void> reserveMemory(size_t bytes, ze_memory_type_t type);
// What is left of both.
size_t freeDeviceMemory();

// For a pointer that the call cannot use: if it is into freed memory, refuses as a use after free. `what`
// starts the sentence.
void refuseIfFreed(const void* address, size_t size, ze_result_t result, std::string_view what);

// What the three allocating calls share. `chain` is that of their descriptor.
void allocateMemory(Context& context, const void* chain, size_t size, size_t alignment, ze_memory_type_t type,
                    void** out);

}  // namespace zesim::sim

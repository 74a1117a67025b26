#pragma once

#include <level_zero/ze_api.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "sim/commands/residency.h"
#include "sim/core/tensor/byte_set.h"

namespace zesim::sim {

class File;
struct MemoryHistory;
struct Step;
class WrittenBits;

// Memory that commands may name. They keep it alive after it is freed, so that zesim itself never crashes.
struct Allocation {
  std::byte* base;
  size_t size;  // exactly as requested (rule M3)
  ze_memory_type_t type;
  bool isProgramsOwn = false;  // imported, or ordinary memory in a copy: the program can unmap it
  bool outlivesFree = false;   // on the NPU, whose lists keep their memory alive (rule M13)
  bool isReadOnly = false;
  bool isReal = false;  // a real driver's: the host may be unable to read it, and zesim cannot keep it alive
  uint64_t id = 0;
  uint64_t deviceAddress = 0;
  std::shared_ptr<const void> backing;
  std::shared_ptr<const File> sharedBuffer;  // if it may be exported as a file descriptor
  std::shared_ptr<MemoryHistory> history;    // if one is kept
  std::shared_ptr<WrittenBits> writtenBits;  // of device memory, under `--check uninitialised`

  // Of a mapping of virtual memory: how it may be used, and the bytes that are mapped right before and after
  // it. A pointer may go on into those.
  bool isMapping = false;
  std::atomic<ze_memory_access_attribute_t> allows = ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE;
  std::atomic<size_t> mappedBefore = 0;
  std::atomic<size_t> mappedAfter = 0;

  Residency residency;
  std::atomic<bool> isFreed = false;
  // Of a real driver's: a command that may write it has been submitted.
  std::atomic<bool> isWrittenByDevice = false;
  // After a blocking or deferred free, the last job that may still use it.
  std::atomic<uint64_t> lastJobAllowed = 0;
  // Submitted commands that name it, and may be in flight. They belong to the scheduler, and to its lock.
  std::vector<std::shared_ptr<Step>> users;

  [[nodiscard]] ByteRange range() const { return ByteRange::of(base, size); }
  [[nodiscard]] size_t offsetOf(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base);
  }
  [[nodiscard]] bool holds(const void* address) const { return offsetOf(address) < size; }
  [[nodiscard]] size_t bytesFrom(const void* address) const {
    return holds(address) ? size - offsetOf(address) : 0;
  }
};

// "a 64-byte device allocation".
std::string describeAllocation(size_t size, ze_memory_type_t type);
inline std::string toString(const Allocation& allocation) {
  return describeAllocation(allocation.size, allocation.type);
}

}  // namespace zesim::sim

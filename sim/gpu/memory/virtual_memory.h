#pragma once

#include "sim/core/system/files.h"
#include "sim/driver/objects/context.h"

namespace zesim::sim {

inline constexpr size_t kSmallGpuPage = size_t{64} << 10U;
inline constexpr size_t kLargeGpuPage = size_t{2} << 20U;

struct PhysicalMemory : Object {
  using Handle = ze_physical_mem_handle_t;
  static constexpr std::string_view kKind = "physical memory";

  explicit PhysicalMemory(size_t bytes);

  size_t size;
  std::shared_ptr<const void> share;
  std::shared_ptr<const File> file;
};

// The ranges of addresses that the program has reserved. Each mapping in one is an allocation of its context.
class VirtualMemory {
 public:
  void* reserve(size_t size);
  void release(Context& context, const void* start, size_t size);
  void map(Context& context, const void* start, size_t size, const PhysicalMemory& physical, size_t offset,
           ze_memory_access_attribute_t allows);
  void unmap(Context& context, const void* start, size_t size);
  // Those that the range holds, which has to consist of whole ones.
  std::vector<std::shared_ptr<Allocation>> mappingsIn(const void* start, size_t size);
  bool isReserved(const void* address);

 private:
  struct Range {
    std::shared_ptr<std::byte> pages;
    size_t size;
    std::map<const void*, std::shared_ptr<Allocation>> mappings;

    void joinNeighbours();
  };
  Range* find(const void* start, size_t size);
  Range& rangeOf(const void* start, size_t size);

  ForkSafeMutex mutex_;
  std::map<const void*, Range> ranges_;
};

VirtualMemory& virtualMemory();

}  // namespace zesim::sim

#include "sim/gpu/memory/virtual_memory.h"

#include <sys/mman.h>

#include "sim/driver/objects/shared_buffers.h"

namespace zesim::sim {
namespace {

constexpr int kOnlyAddresses = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void requireWholePages(size_t size) {
  refuseUnless(size > 0 && size % kSmallGpuPage == 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
               "The size, {} bytes, is not a whole number of pages of {}.", size, kSmallGpuPage);
}

}  // namespace

PhysicalMemory::PhysicalMemory(size_t bytes) : size(bytes) {
  requireWholePages(size);
  share = reserveMemory(size, ZE_MEMORY_TYPE_DEVICE);
  file = makeSharedFile(size);
}

void VirtualMemory::Range::joinNeighbours() {
  const Allocation* last = nullptr;
  for (const auto& [start, each] : mappings) {
    each->mappedBefore =
        last != nullptr && last->base + last->size == start ? last->mappedBefore + last->size : 0;
    last = each.get();
  }
  last = nullptr;
  for (auto entry = mappings.rbegin(); entry != mappings.rend(); last = entry++->second.get())
    entry->second->mappedAfter =
        last != nullptr && last->mappedBefore > 0 ? last->size + last->mappedAfter : 0;
}

VirtualMemory::Range* VirtualMemory::find(const void* start, size_t size) {
  auto entry = ranges_.upper_bound(start);
  if (entry == ranges_.begin()) return nullptr;
  Range& range = (--entry)->second;
  const size_t offset = reinterpret_cast<uintptr_t>(start) - reinterpret_cast<uintptr_t>(entry->first);
  return offset < range.size && size <= range.size - offset ? &range : nullptr;
}

VirtualMemory::Range& VirtualMemory::rangeOf(const void* start, size_t size) {
  Range* range = find(start, size);
  refuseUnless(range != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The {} bytes do not lie in one reserved range.", size);
  return *range;
}

bool VirtualMemory::isReserved(const void* address) {
  const std::scoped_lock lock(mutex_);
  return find(address, 1) != nullptr;
}

void* VirtualMemory::reserve(size_t size) {
  requireWholePages(size);
  const size_t room = size + std::min(kLargeGpuPage, ~size);
  void* pages = mmap(nullptr, room, PROT_NONE, kOnlyAddresses, -1, 0);
  refuseUnless(pages != MAP_FAILED, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
               "This process has no {} addresses left.", size);
  std::byte* start = static_cast<std::byte*>(pages) + -reinterpret_cast<uintptr_t>(pages) % kLargeGpuPage;
  const std::scoped_lock lock(mutex_);
  ranges_[start] = {{start, [pages, room](std::byte* /*start*/) { munmap(pages, room); }}, size};
  return start;
}

void VirtualMemory::release(Context& context, const void* start, size_t size) {
  std::unique_lock lock(mutex_);
  const auto found = ranges_.find(start);
  refuseUnless(found != ranges_.end() && found->second.size == size, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "No range of {} bytes was reserved there.", size);
  const auto gone = ranges_.extract(found);
  lock.unlock();
  for (const auto& [address, mapping] : gone.mapped().mappings) context.remove(mapping, FreePolicy::Plain);
}

void VirtualMemory::map(Context& context, const void* start, size_t size, const PhysicalMemory& physical,
                        size_t offset, ze_memory_access_attribute_t allows) {
  requireWholePages(size);
  refuseUnless((reinterpret_cast<uintptr_t>(start) | offset) % kSmallGpuPage == 0,
               ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "The address or the offset is not a multiple of {}.",
               kSmallGpuPage);
  refuseUnless(offset <= physical.size && size <= physical.size - offset, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "{} bytes from offset {} do not fit in the physical memory, which has {}.", size, offset,
               physical.size);
  auto* base = static_cast<std::byte*>(const_cast<void*>(start));
  std::unique_lock lock(mutex_);
  Range& range = rangeOf(start, size);
  const auto next = range.mappings.lower_bound(base + size);
  refuseUnless(
      next == range.mappings.begin() || std::prev(next)->second->base + std::prev(next)->second->size <= base,
      ZE_RESULT_ERROR_INVALID_ARGUMENT, "Part of the range is mapped already.");
  refuseUnless(mmap(base, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, physical.file->descriptor(),
                    static_cast<off_t>(offset)) != MAP_FAILED,
               ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "This process can map no more.");
  const std::shared_ptr<Allocation> mapping(new Allocation{
      .base = base,
      .size = size,
      .type = ZE_MEMORY_TYPE_DEVICE,
      .backing = std::make_shared<std::pair<std::shared_ptr<std::byte>, std::shared_ptr<const void>>>(
          range.pages, physical.share),
      .isMapping = true,
      .allows = allows});
  mapping->residency.set(true, 0);
  range.mappings[start] = mapping;
  range.joinNeighbours();
  lock.unlock();
  context.add(mapping);
}

std::vector<std::shared_ptr<Allocation>> VirtualMemory::mappingsIn(const void* start, size_t size) {
  const std::scoped_lock lock(mutex_);
  const auto& all = rangeOf(start, size).mappings;
  const std::byte* end = static_cast<const std::byte*>(start) + size;
  std::vector<std::shared_ptr<Allocation>> found;
  for (auto entry = all.find(start); entry != all.end() && entry->first < end; ++entry)
    found.push_back(entry->second);
  refuseUnless(!found.empty() && found.back()->base + found.back()->size <= end,
               ZE_RESULT_ERROR_INVALID_ARGUMENT, "The range does not consist of whole mappings.");
  return found;
}

void VirtualMemory::unmap(Context& context, const void* start, size_t size) {
  for (const auto& mapping : mappingsIn(start, size)) {
    context.remove(mapping, FreePolicy::Plain);
    const std::scoped_lock lock(mutex_);
    Range& range = rangeOf(start, size);
    range.mappings.erase(mapping->base);
    range.joinNeighbours();
    // A job that was not waited for may yet use these addresses, and must not crash.
    std::ignore =
        mmap(mapping->base, mapping->size, PROT_READ | PROT_WRITE, kOnlyAddresses | MAP_FIXED, -1, 0);
  }
}

// Never destroyed, since calls may come from exit handlers.
VirtualMemory& virtualMemory() {
  static auto& all = *new VirtualMemory;
  return all;
}

}  // namespace zesim::sim

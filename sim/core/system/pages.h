#pragma once

#include <cstddef>
#include <memory>

namespace zesim::sim {

inline constexpr size_t kPageSize = 4096;

size_t hostMemoryBytes();

// Zeroed, page-aligned memory that costs nothing until it is touched.
// Throws Problem::TooLarge if the host cannot provide it.
std::shared_ptr<std::byte> allocatePages(size_t bytes);

// Zeroed memory, aligned for any vector load: pages if large, else from the heap.
std::shared_ptr<std::byte> allocateBytes(size_t bytes);

// Whether every page from `start`, which is page-aligned, is mapped in this process.
bool isMapped(void* start, size_t bytes);

// Stops at the first page that this process cannot read, and returns how many bytes it has copied.
size_t copyWhileReadable(void* to, const void* from, size_t bytes);

}  // namespace zesim::sim

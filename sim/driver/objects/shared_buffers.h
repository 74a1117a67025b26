#pragma once

#include "sim/driver/objects/context.h"

// Memory that is shared through a file descriptor (rule M9). With no device behind it, what zesim exports is
// a sealed memory file, which can be mapped and passed on as a dma-buf can.
namespace zesim::sim {

void* allocateExportable(Context& context, size_t size, ze_memory_type_t type);

// Takes a dma-buf, or what zesim has exported, and maps all of it. The descriptor stays the caller's.
void* importBuffer(Context& context, int descriptor, ze_memory_type_t type);

// A file of whole pages, whose size cannot change.
std::shared_ptr<const File> makeSharedFile(size_t size);

// Moves the allocation's bytes into such a file, unless they lie in one. Its address stays.
std::shared_ptr<const File> shareInPlace(Allocation& allocation);
void* mapBuffer(Context& context, std::shared_ptr<const File> buffer, size_t size, ze_memory_type_t type);

// A new descriptor, which the caller owns.
int exportBuffer(const Allocation& allocation);

}  // namespace zesim::sim

// Finds the source or destination of a transfer on the GPU.
#pragma once

#include "sim/driver/objects/transfers.h"

namespace zesim::sim {

// In an allocation of any context or device, or else in ordinary host memory. Refuses if that is not mapped.
// `pointer` decides the allocation, and `span` is from the view's first byte to its last.
Side findAnySide(const Context& context, std::string_view what, const void* pointer, const View& bytes,
                 size_t span);
inline Side findAnySide(const Context& context, std::string_view what, const void* pointer, size_t size) {
  return findAnySide(context, what, pointer, bytesAt(pointer, size), size);
}

}  // namespace zesim::sim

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

struct RegionSide {
  const void* pointer;
  ze_copy_region_t region;
  uint32_t pitch;
  uint32_t slicePitch;
};

// As Intel's driver copies on a compute queue.
SharedCommand makeRegionCopy(const Context& context, const RegionSide& to, const RegionSide& from);

}  // namespace zesim::sim

#pragma once

#include "sim/driver/objects/transfers.h"

namespace zesim::sim {

struct RegionSide {
  const void* pointer;
  ze_copy_region_t region;
  uint32_t pitch;
  uint32_t slicePitch;
};

// As Intel's driver copies on a compute queue.
SharedCommand makeRegionCopy(const Context& context, const RegionSide& to, const RegionSide& from);

}  // namespace zesim::sim

#include "sim/gpu/memory/region_copy.h"

#include "sim/gpu/memory/any_side.h"

namespace zesim::sim {
namespace {

// Its view has slices, rows and bytes.
Side findBlock(const Context& context, std::string_view what, const RegionSide& side, const Dims& shape,
               bool hasSlices) {
  constexpr __int128 kBeyondAnyMemory = __int128{1} << 60U;
  const ze_copy_region_t& region = side.region;
  const int64_t slicePitch = hasSlices ? side.slicePitch : 0;
  const __int128 offset =
      __int128{region.originZ} * slicePitch + __int128{region.originY} * side.pitch + region.originX;
  const __int128 span = __int128{shape[0] - 1} * slicePitch + __int128{shape[1] - 1} * side.pitch + shape[2];
  View block = bytesAt(static_cast<const std::byte*>(side.pointer) + std::min(offset, kBeyondAnyMemory), 0);
  block.shape = shape;
  block.strides = {slicePitch, side.pitch, 1};
  return findAnySide(context, what, side.pointer, block, std::min(span, kBeyondAnyMemory));
}

}  // namespace

SharedCommand makeRegionCopy(const Context& context, const RegionSide& to, const RegionSide& from) {
  // The size is the source's, and depths of 0 and 1 are alike.
  const auto sizeOf = [](const ze_copy_region_t& region) {
    return std::array{std::max(region.depth, 1U), region.height, region.width};
  };
  const CopyRegion regions{sizeOf(to.region), sizeOf(from.region)};
  const Dims shape(regions.from.begin(), regions.from.end());
  if (shape.contains(0)) return makeRegionCopy(regions, {});
  const bool hasSlices = shape[0] > 1 || from.region.originZ != 0 || to.region.originZ != 0;
  return makeRegionCopy(regions,
                        {findBlock(context, "The destination of a region copy", to, shape, hasSlices),
                         findBlock(context, "The source of a region copy", from, shape, hasSlices)});
}

}  // namespace zesim::sim

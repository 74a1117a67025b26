#include "sim/gpu/region_copy.h"

#include <cstring>

#include "sim/core/findings/findings.h"
#include "sim/core/system/pages.h"
#include "sim/core/tensor/overlap.h"

namespace zesim::sim {
namespace {

// The bytes of one side, as slices, rows and columns.
struct Block {
  Block(const Context& context, std::string_view role, const RegionSide& side, const Dims& shape,
        bool hasSlices) {
    const ze_copy_region_t& region = side.region;
    const int64_t slicePitch = hasSlices ? side.slicePitch : 0;
    const __int128 offset =
        __int128{region.originZ} * slicePitch + __int128{region.originY} * side.pitch + region.originX;
    const __int128 size =
        __int128{shape[0] - 1} * slicePitch + __int128{shape[1] - 1} * side.pitch + shape[2];
    constexpr __int128 kBeyondAnyMemory = __int128{1} << 60U;
    range = findAnyRange(context, role, side.pointer, std::min(size, kBeyondAnyMemory),
                         std::min(offset, kBeyondAnyMemory));
    view = {static_cast<std::byte*>(const_cast<void*>(range.start)),
            ElementType::U8,
            shape,
            {slicePitch, side.pitch, 1}};
  }
  Range range;
  View view;
};

void checkPitches(std::string_view role, const View& side) {
  const auto complain = [&](std::string_view part, int64_t bytes, int64_t pitch) {
    report(Rule::BadRegionCopy,
           "{}: The {}'s {} have {} bytes, but lie {} apart. Widths and pitches count bytes.", currentCall,
           role, part, bytes, pitch);
  };
  const int64_t sliceBytes = (side.shape[1] - 1) * side.strides[1] + side.shape[2];
  if (side.shape[1] > 1 && side.strides[1] < side.shape[2])
    return complain("rows", side.shape[2], side.strides[1]);
  if (side.shape[0] > 1 && side.strides[0] < sliceBytes) complain("slices", sliceBytes, side.strides[0]);
}

}  // namespace

Range findAnyRange(const Context& context, std::string_view role, const void* pointer, size_t size,
                   size_t offset) {
  const auto* start = static_cast<const std::byte*>(pointer) + offset;
  if (auto allocation = context.find(pointer)) return {role, start, size, std::move(allocation)};
  const size_t lead = reinterpret_cast<uintptr_t>(start) % kPageSize;
  auto* page = const_cast<std::byte*>(start - lead);
  refuseUnless(size <= hostMemoryBytes() && isMapped(page, lead + size), ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
               "The {}, of {} bytes, is neither in an allocation nor all mapped in this process.", role,
               size);
  return {role, start, size,
          std::make_shared<Allocation>(page, lead + size, ZE_MEMORY_TYPE_UNKNOWN, nullptr)};
}

Command makeRegionCopy(const Context& context, const RegionSide& to, const RegionSide& from) {
  // The size is the source's, and depths of 0 and 1 are alike.
  const auto shapeOf = [](const ze_copy_region_t& region) {
    return Dims{std::max(region.depth, 1U), region.height, region.width};
  };
  const Dims shape = shapeOf(from.region);
  if (shape != shapeOf(to.region)) {
    report(
        Rule::BadRegionCopy,
        "{}: The source's depth, height and width are {}, but the destination's {}. The source's are used.",
        currentCall, shape, shapeOf(to.region));
  }
  if (shape[1] == 0 || shape[2] == 0) return makeBarrier();
  const bool hasSlices = shape[0] > 1 || from.region.originZ != 0 || to.region.originZ != 0;
  const Block destination(context, "destination of a region copy", to, shape, hasSlices);
  const Block source(context, "source of a region copy", from, shape, hasSlices);
  if (destination.range.fits() && source.range.fits()) {
    checkPitches("destination", destination.view);
    checkPitches("source", source.view);
    if (shareBytes(destination.view, source.view))
      report(Rule::BadRegionCopy, "{}: The source and the destination overlap.", currentCall);
  }
  return makeTransfer({destination.range, source.range}, [out = destination.view, in = source.view] {
    for (int64_t slice = 0; slice < in.shape[0]; ++slice) {
      for (int64_t row = 0; row < in.shape[1]; ++row)
        std::memmove(out.at({slice, row}), in.at({slice, row}), in.shape[2]);
    }
  });
}

}  // namespace zesim::sim

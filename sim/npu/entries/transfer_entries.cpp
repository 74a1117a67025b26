// The NPU's copies and fills.
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/list.h"
#include "sim/driver/objects/transfers.h"
#include "sim/npu/entries/entries.h"

namespace zesim::sim {
namespace {

using Commands = List::Commands;

// Regions are two-dimensional, and of one size (rule L8).
void checkRegions(const ze_copy_region_t& to, uint32_t toPitch, const ze_copy_region_t& from,
                  bool hasSlices) {
  refuseUnless(to.width == from.width && to.height == from.height && to.depth == from.depth,
               ZE_RESULT_ERROR_INVALID_SIZE, "The source and destination regions differ in size.");
  refuseUnless(to.width > 0 && toPitch >= to.width, ZE_RESULT_ERROR_INVALID_SIZE,
               "The width {} must be above 0, and at most the destination's pitch {}.", to.width, toPitch);
  refuseUnless(!hasSlices && to.depth == 1 && to.originZ == 0 && from.originZ == 0,
               ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
               "Regions are two-dimensional: depth must be 1, and the slice pitches and originZ 0.");
}

// Only the two start addresses are checked (rules L4 and L5).
Side findCopySide(const Context& context, std::string_view what, const View& bytes) {
  return findSide(context, what, bytes, ZE_RESULT_ERROR_UNINITIALIZED);
}

// Intel's driver makes a copy of each row, and so looks up the start of each.
Side findRegion(const Context& context, std::string_view what, const void* base,
                const ze_copy_region_t& region, uint32_t pitch) {
  View rows =
      bytesAt(static_cast<const std::byte*>(base) + region.originX + size_t{region.originY} * pitch, 0);
  rows.shape = {region.height, region.width};
  rows.strides = {pitch, 1};
  Side side = findCopySide(context, what, rows);
  for (int64_t row = 1; pitch > 0 && row < region.height; ++row) {
    if (!side.allocation->holds(rows.at({row}))) findCopySide(context, what, rows.select({row}));
  }
  // But all have to stay in the allocation that the pointer is in.
  if (auto meant = context.find(base)) side.allocation = std::move(meant);
  return side;
}

// Before Lunar Lake a fill is a copy, and is checked as little as one (rule L7).
SharedCommand fill(const Context& context, void* destination, std::span<const std::byte> pattern,
                   size_t size) {
  const bool native = profile().device->isLunarLakeOrLater();
  const Side side = findSide(context, "The destination of a fill", bytesAt(destination, size),
                             native ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY : ZE_RESULT_ERROR_UNINITIALIZED);
  const size_t room = side.allocation->bytesFrom(destination);
  refuseUnless(!native || size <= room, ZE_RESULT_ERROR_UNINITIALIZED,
               "The fill takes {} bytes, but its allocation has only {} from there.", size, room);
  return makeFill(side, pattern);
}

namespace entry {

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t handle, void* destination,
                                          const void* source, size_t size, ze_event_handle_t signal,
                                          uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookup<List>(handle);
  requirePointer(destination, "the destination");
  requirePointer(source, "the source");
  return list->append({signal, waitCount, waits}, [&] {
    const Side to = findCopySide(*list->context(), "The destination of a copy", bytesAt(destination, size));
    return Commands{
        makeCopy(to, findCopySide(*list->context(), "The source of a copy", bytesAt(source, size)))};
  });
}

ze_result_t zeCommandListAppendMemoryCopyRegion(ze_command_list_handle_t handle, void* destination,
                                                const ze_copy_region_t* to, uint32_t toPitch,
                                                uint32_t toSlicePitch, const void* source,
                                                const ze_copy_region_t* from, uint32_t fromPitch,
                                                uint32_t fromSlicePitch, ze_event_handle_t signal,
                                                uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookup<List>(handle);
  requirePointer(destination, "the destination");
  requirePointer(source, "the source");
  checkRegions(required(to, "a region"), toPitch, required(from, "a region"),
               toSlicePitch != 0 || fromSlicePitch != 0);
  const auto make = [&] {
    if (to->height == 0) return Commands{};
    const Side rows = findRegion(*list->context(), "The destination of a copy", destination, *to, toPitch);
    return Commands{
        makeCopy(rows, findRegion(*list->context(), "The source of a copy", source, *from, fromPitch))};
  };
  return list->append({signal, waitCount, waits}, make, std::max(to->height, 1U) - 1);
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t handle, void* destination,
                                          const void* pattern, size_t patternSize, size_t size,
                                          ze_event_handle_t signal, uint32_t waitCount,
                                          ze_event_handle_t* waits) {
  const auto list = lookup<List>(handle);
  requirePointer(destination, "the destination");
  requirePointer(pattern, "the pattern");
  refuseUnless(patternSize == 1 || patternSize == 2 || patternSize == 4, ZE_RESULT_ERROR_INVALID_SIZE,
               "The pattern has {} bytes, not 1, 2 or 4.", patternSize);
  return list->append({signal, waitCount, waits}, [&] {
    return Commands{
        fill(*list->context(), destination, {static_cast<const std::byte*>(pattern), patternSize}, size)};
  });
}

}  // namespace entry
}  // namespace

void bindTransferEntries(EntryTable& table) {
  ZESIM_BIND(table, zeCommandListAppendMemoryCopy);
  ZESIM_BIND(table, zeCommandListAppendMemoryCopyRegion);
  ZESIM_BIND(table, zeCommandListAppendMemoryFill);
}

}  // namespace zesim::sim

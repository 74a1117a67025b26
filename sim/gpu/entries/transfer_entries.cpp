// The GPU's copies and fills, which also take ordinary host memory.
#include <bit>

#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/list.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/memory/any_side.h"
#include "sim/gpu/memory/region_copy.h"

namespace zesim::sim {
namespace {

ze_result_t appendTransfer(ze_command_list_handle_t handle, const void* destination, const void* source,
                           const AppendEvents& events,
                           const std::function<SharedCommand(const Context&)>& make) {
  const auto list = lookup<List>(handle);
  requirePointer(destination, "the destination");
  requirePointer(source, "the source");
  const SharedCommand command = make(*list->context());
  return list->append(events, [&] { return List::Commands{command}; });
}

namespace entry {

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void* destination,
                                          const void* source, size_t size, ze_event_handle_t signal,
                                          uint32_t waitCount, ze_event_handle_t* waits) {
  return appendTransfer(list, destination, source, {signal, waitCount, waits}, [&](const Context& context) {
    if (size == 0) return makeControl(Nothing{});
    return makeCopy(findAnySide(context, "The destination of a copy", destination, size),
                    findAnySide(context, "The source of a copy", source, size));
  });
}

ze_result_t zeCommandListAppendMemoryCopyFromContext(ze_command_list_handle_t list, void* destination,
                                                     ze_context_handle_t other, const void* source,
                                                     size_t size, ze_event_handle_t signal,
                                                     uint32_t waitCount, ze_event_handle_t* waits) {
  return appendTransfer(list, destination, source, {signal, waitCount, waits}, [&](const Context& context) {
    if (size == 0) return makeControl(Nothing{});
    return makeCopy(findAnySide(context, "The destination of a copy", destination, size),
                    findAnySide(*lookup<Context>(other), "The source of a copy", source, size));
  });
}

ze_result_t zeCommandListAppendMemoryCopyRegion(ze_command_list_handle_t list, void* destination,
                                                const ze_copy_region_t* to, uint32_t toPitch,
                                                uint32_t toSlicePitch, const void* source,
                                                const ze_copy_region_t* from, uint32_t fromPitch,
                                                uint32_t fromSlicePitch, ze_event_handle_t signal,
                                                uint32_t waitCount, ze_event_handle_t* waits) {
  return appendTransfer(list, destination, source, {signal, waitCount, waits}, [&](const Context& context) {
    return makeRegionCopy(context, {destination, required(to, "a region"), toPitch, toSlicePitch},
                          {source, required(from, "a region"), fromPitch, fromSlicePitch});
  });
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t list, void* destination,
                                          const void* pattern, size_t patternSize, size_t size,
                                          ze_event_handle_t signal, uint32_t waitCount,
                                          ze_event_handle_t* waits) {
  return appendTransfer(list, destination, pattern, {signal, waitCount, waits}, [&](const Context& context) {
    const size_t longest = lookup<List>(list)->group() == kCopyGroup
                               ? kLongestCopyEngineFill
                               : machine().personality.longestFillPattern;
    refuseUnless(std::has_single_bit(patternSize) && patternSize <= longest, ZE_RESULT_ERROR_INVALID_SIZE,
                 "The pattern has {} bytes, which is not a power of two up to {}.", patternSize, longest);
    if (size == 0) return makeControl(Nothing{});
    return makeFill(findAnySide(context, "The destination of a fill", destination, size),
                    {static_cast<const std::byte*>(pattern), patternSize});
  });
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t list, uint64_t* destination,
                                                    ze_event_handle_t signal, uint32_t waitCount,
                                                    ze_event_handle_t* waits) {
  return appendTransfer(
      list, destination, destination, {signal, waitCount, waits}, [&](const Context& context) {
        return makeTimestamp(
            findAnySide(context, "The destination of a timestamp", destination, sizeof *destination));
      });
}

ze_result_t zeCommandListAppendMemoryRangesBarrier(ze_command_list_handle_t list, uint32_t /*count*/,
                                                   const size_t* sizes, const void** ranges,
                                                   ze_event_handle_t signal, uint32_t waitCount,
                                                   ze_event_handle_t* waits) {
  const auto found = lookup<List>(list);
  requirePointer(sizes, "the sizes");
  requirePointer(ranges, "the ranges");
  return found->appendBarrier({signal, waitCount, waits});
}

// These two are hints.
void zeCommandListAppendMemoryPrefetch(ze_command_list_handle_t list, const void* /*address*/,
                                       size_t /*size*/) {
  lookup<List>(list);
}
void zeCommandListAppendMemAdvise(ze_command_list_handle_t list, ze_device_handle_t /*device*/,
                                  const void* /*address*/, size_t /*size*/, ze_memory_advice_t /*advice*/) {
  lookup<List>(list);
}

}  // namespace entry
}  // namespace

void bindTransferEntries(EntryTable& table) {
  ZESIM_BIND(table, zeCommandListAppendMemoryCopy);
  ZESIM_BIND(table, zeCommandListAppendMemoryCopyRegion);
  ZESIM_BIND(table, zeCommandListAppendMemoryCopyFromContext);
  ZESIM_BIND(table, zeCommandListAppendMemoryFill);
  ZESIM_BIND(table, zeCommandListAppendWriteGlobalTimestamp);
  ZESIM_BIND(table, zeCommandListAppendMemoryRangesBarrier);
  ZESIM_BIND(table, zeCommandListAppendMemoryPrefetch);
  ZESIM_BIND(table, zeCommandListAppendMemAdvise);
}

}  // namespace zesim::sim

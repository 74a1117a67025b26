// What the GPU's queues, lists and events can do beyond the NPU's.
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/event.h"
#include "sim/driver/objects/list.h"
#include "sim/driver/objects/simulator.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/memory/any_side.h"

namespace zesim::sim {
namespace {
namespace entry {

void zeCommandQueueGetOrdinal(ze_command_queue_handle_t queue, uint32_t* out) {
  required(out, "the result") = lookup<Queue>(queue)->group();
}
void zeCommandListGetOrdinal(ze_command_list_handle_t list, uint32_t* out) {
  required(out, "the result") = lookup<List>(list)->group();
}

// Each group has one queue.
void zeCommandQueueGetIndex(ze_command_queue_handle_t queue, uint32_t* out) {
  lookup<Queue>(queue);
  required(out, "the result") = 0;
}
void zeCommandListImmediateGetIndex(ze_command_list_handle_t list, uint32_t* out) {
  refuseUnless(lookup<List>(list)->isImmediate(), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The list is not immediate.");
  required(out, "the result") = 0;
}

void zeCommandListGetDeviceHandle(ze_command_list_handle_t list, ze_device_handle_t* out) {
  lookup<List>(list);
  required(out, "the result") = machine().device;
}

ze_result_t zeCommandListImmediateAppendCommandListsWithParameters(
    ze_command_list_handle_t handle, uint32_t count, ze_command_list_handle_t* lists, const void* chain,
    ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookup<List>(handle);
  checkChain(chain);
  return list->appendLists({signal, waitCount, waits}, lookupClosedLists(count, lists, list->group()));
}

ze_result_t zeCommandListImmediateAppendCommandListsExp(ze_command_list_handle_t list, uint32_t count,
                                                        ze_command_list_handle_t* lists,
                                                        ze_event_handle_t signal, uint32_t waitCount,
                                                        ze_event_handle_t* waits) {
  return entry::zeCommandListImmediateAppendCommandListsWithParameters(list, count, lists, nullptr, signal,
                                                                       waitCount, waits);
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t* out) {
  const auto event = lookup<Event>(handle)->slot();
  requirePointer(out, "the result");
  const std::optional<Period> period =
      scheduler().query(*event) == EventStatus::Signalled ? scheduler().periodOf(*event) : std::nullopt;
  if (period) *out = timestampsOf(*period);
  return period ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

ze_result_t zeCommandListAppendQueryKernelTimestamps(ze_command_list_handle_t handle, uint32_t count,
                                                     ze_event_handle_t* events, void* destination,
                                                     const size_t* offsets, ze_event_handle_t signal,
                                                     uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookup<List>(handle);
  requirePointer(events, "the events");
  requirePointer(destination, "the destination");
  List::Commands commands;
  for (uint32_t i = 0; i < count; ++i) {
    const size_t offset = offsets == nullptr ? i * sizeof(ze_kernel_timestamp_result_t) : offsets[i];
    Side to =
        findAnySide(*list->context(), "The destination of a timestamp",
                    static_cast<std::byte*>(destination) + offset, sizeof(ze_kernel_timestamp_result_t));
    commands.emplace_back(makeTimestamp(std::move(to), lookup<Event>(events[i])->slot()));
  }
  return list->appendTogether({signal, waitCount, waits}, commands);
}

}  // namespace entry
}  // namespace

void bindGpuQueueEntries(EntryTable& table) {
  ZESIM_BIND(table, zeCommandQueueGetOrdinal);
  ZESIM_BIND(table, zeCommandListGetOrdinal);
  ZESIM_BIND(table, zeCommandQueueGetIndex);
  ZESIM_BIND(table, zeCommandListImmediateGetIndex);
  ZESIM_BIND(table, zeCommandListGetDeviceHandle);
  ZESIM_BIND(table, zeCommandListImmediateAppendCommandListsWithParameters);
  ZESIM_BIND(table, zeCommandListImmediateAppendCommandListsExp);
  ZESIM_BIND(table, zeEventQueryKernelTimestamp);
  ZESIM_BIND(table, zeCommandListAppendQueryKernelTimestamps);
}

}  // namespace zesim::sim

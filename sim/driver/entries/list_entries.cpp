#include "sim/driver/calls/entry_table.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/event.h"
#include "sim/driver/objects/list.h"
#include "sim/driver/objects/transfers.h"

namespace zesim::sim {
namespace {

using Commands = List::Commands;

namespace entry {

void zeCommandListCreate(ze_context_handle_t handle, ze_device_handle_t device,
                         const ze_command_list_desc_t* descriptor, ze_command_list_handle_t* out) {
  const auto context = lookup<Context>(handle);
  lookup<Device>(device);
  requirePointer(out, "the result");
  checkQueueGroup(required(descriptor, "the descriptor").commandQueueGroupOrdinal);
  const bool isMutable = Link(descriptor->pNext).as<abi::ze_mutable_command_list_exp_desc_t>() != nullptr;
  checkChain(descriptor->pNext);
  checkFlags("list", descriptor->flags, abi::kListFlags);
  *out = publish(std::make_shared<List>(context, descriptor->commandQueueGroupOrdinal, isMutable,
                                        (descriptor->flags & abi::kListInOrder) != 0),
                 ownerIn(handle));
}

void zeCommandListCreateImmediate(ze_context_handle_t handle, ze_device_handle_t device,
                                  const ze_command_queue_desc_t* descriptor, ze_command_list_handle_t* out) {
  refuseUnless(machine().personality.hasImmediateLists, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
               "Immediate lists need driver 1.8.0 or later.");
  const auto context = lookup<Context>(handle);
  lookup<Device>(device);
  requirePointer(out, "the result");
  *out = publish(std::make_shared<List>(context, required(descriptor, "the descriptor")), ownerIn(handle));
}

void zeCommandListDestroy(ze_command_list_handle_t list) { destroy<List>(list); }
void zeCommandListClose(ze_command_list_handle_t list) { lookup<List>(list)->close(); }
void zeCommandListReset(ze_command_list_handle_t list) { lookup<List>(list)->reset(); }

ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t list, uint64_t timeout) {
  return lookup<List>(list)->synchronize(timeout);
}

void zeCommandListIsImmediate(ze_command_list_handle_t handle, ze_bool_t* out) {
  const auto list = lookup<List>(handle);
  required(out, "the result") = static_cast<ze_bool_t>(list->isImmediate());
}

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal,
                                       uint32_t waitCount, ze_event_handle_t* waits) {
  return lookup<List>(list)->appendBarrier({signal, waitCount, waits});
}

ze_result_t zeCommandListAppendSignalEvent(ze_command_list_handle_t handle, ze_event_handle_t event) {
  const auto list = lookup<List>(handle);
  return list->append({}, [&] { return Commands{list->makeSignal(event, true)}; });
}

ze_result_t zeCommandListAppendEventReset(ze_command_list_handle_t list, ze_event_handle_t event) {
  return lookup<List>(list)->append({}, [&] {
    auto slot = lookup<Event>(event)->slot();
    refuseUnless(!slot->isCounterBased, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                 "A counter-based event cannot be reset.");
    return Commands{makeControl(ResetEvent{std::move(slot)})};
  });
}

// On the NPU its codes for no events differ from those of other appends (rule L3).
ze_result_t zeCommandListAppendWaitOnEvents(ze_command_list_handle_t handle, uint32_t count,
                                            ze_event_handle_t* events) {
  const auto list = lookup<List>(handle);
  if (count == 0 && !machine().personality.hasNpuQuirks) return ZE_RESULT_SUCCESS;
  requirePointer(events, "the events");
  refuseUnless(count > 0, ZE_RESULT_ERROR_INVALID_SIZE, "The number of events is 0.");
  return list->append({}, [&] {
    Commands commands;
    for (uint32_t i = 0; i < count; ++i)
      commands.emplace_back(makeControl(WaitForEvent{lookup<Event>(events[i])->slot()}));
    return commands;
  });
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t handle, uint64_t* destination,
                                                    ze_event_handle_t signal, uint32_t waitCount,
                                                    ze_event_handle_t* waits) {
  const auto list = lookup<List>(handle);
  requirePointer(destination, "the destination");
  // Unknown memory gives that code (rule L9).
  const SharedCommand timestamp = makeTimestamp(findSide(*list->context(), "The destination of a timestamp",
                                                         bytesAt(destination, sizeof *destination),
                                                         ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY));
  // Intel's driver records a copy too.
  return list->append(
      {signal, waitCount, waits}, [&] { return Commands{timestamp}; }, 1);
}

}  // namespace entry
}  // namespace

void bindListEntries(EntryTable& table) {
  ZESIM_BIND(table, zeCommandListCreate);
  ZESIM_BIND(table, zeCommandListCreateImmediate);
  ZESIM_BIND(table, zeCommandListDestroy);
  ZESIM_BIND(table, zeCommandListClose);
  ZESIM_BIND(table, zeCommandListReset);
  ZESIM_BIND(table, zeCommandListHostSynchronize);
  ZESIM_BIND(table, zeCommandListIsImmediate);
  ZESIM_BIND(table, zeCommandListAppendBarrier);
  ZESIM_BIND(table, zeCommandListAppendSignalEvent);
  ZESIM_BIND(table, zeCommandListAppendEventReset);
  ZESIM_BIND(table, zeCommandListAppendWaitOnEvents);
  ZESIM_BIND(table, zeCommandListAppendWriteGlobalTimestamp);
}

}  // namespace zesim::sim

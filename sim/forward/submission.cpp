// How work reaches the real driver, or is withheld from it.
#include "sim/forward/submission.h"

#include "sim/driver/calls/role.h"
#include "sim/forward/front.h"
#include "sim/forward/hooks.h"
#include "sim/forward/shadow.h"

namespace zesim::sim {
namespace {

// By a check, or because it waits for a job that was.
bool isWithheld(const Mirroring::Submitted& submitted) {
  const Job& job = *submitted.job;
  return job.isWithheld || (job.isFinished() && job.result != ZE_RESULT_SUCCESS);
}

// Null unless the target is shadow.
template <typename Wait>
std::unique_ptr<Shadow> shadowOf(const Context* context, const Wait& wait) {
  return role() == Role::Shadows && context != nullptr ? front().makeShadow({*context, std::cref(wait)})
                                                       : nullptr;
}

// What the driver did not take is not in flight.
void takeBack(const Mirroring& mirrored) {
  for (const auto& submitted : mirrored.submitted) {
    if (submitted.job->isFinished()) scheduler().wait(*submitted.job, Deadline(0));
  }
}

// A synchronous queue tells of a withheld job at once, and in every later call.
ze_result_t orLost(ze_result_t real, const Mirrored& mirrored) {
  return real == ZE_RESULT_SUCCESS && !mirrored.refusal && mirrored.result == ZE_RESULT_ERROR_DEVICE_LOST
             ? mirrored.result
             : real;
}

namespace hook {

ze_result_t zeCommandQueueExecuteCommandLists(ze_command_queue_handle_t handle, uint32_t count,
                                              ze_command_list_handle_t* lists, ze_fence_handle_t fence) {
  using Execute = Hooks<&EntryTable::zeCommandQueueExecuteCommandLists>;
  const auto queue = findMirror<Queue>(handle);
  // Programs rightly skip the reset after a failure, but the device knows nothing of one that zesim made.
  if (const auto own = findMirror<Fence>(fence); own && own->hasFailed()) real().zeFenceReset(fence);
  for (uint32_t i = 0; lists != nullptr && i < count; ++i) findMirror<List>(lists[i]);
  const auto simulate = [&] { return Execute::callOwn(handle, count, lists, fence); };
  const auto wait = [&](uint64_t timeout) { return real().zeCommandQueueSynchronize(handle, timeout); };
  const auto shadow = shadowOf(queue ? &queue->context() : nullptr, wait);
  Mirrored mirrored = mirror(std::cref(simulate), shadow ? shadow->rehearsal() : Rehearse());

  std::vector<ze_command_list_handle_t> rest;
  if (std::ranges::any_of(mirrored.submitted, isWithheld)) {
    rest.assign(lists, lists + count);
    for (const auto& submitted : mirrored.submitted) {
      if (isWithheld(submitted)) rest[submitted.list] = nullptr;
    }
    std::erase_if(mirrored.submitted, isWithheld);
    if (count -= std::erase(rest, nullptr); count == 0) return mirrored.result;
    lists = rest.data();
  }
  const auto send = [&] { return Execute::callReal(handle, count, lists, fence); };
  const ze_result_t result = shadow ? shadow->sendAndCompare(mirrored, std::cref(send)) : send();
  if (result != ZE_RESULT_SUCCESS && !mirrored.refusal) takeBack(mirrored);
  reportDisagreement(mirrored, result);
  return orLost(result, mirrored);
}

ze_result_t zeCommandListAppendWaitOnEvents(ze_command_list_handle_t list, uint32_t count,
                                            ze_event_handle_t* events) {
  for (uint32_t i = 0; events != nullptr && i < count; ++i) meetEvent(events[i]);
  return Hooks<&EntryTable::zeCommandListAppendWaitOnEvents>::append(list, count, events);
}

// How a driver numbers commands is its own affair.
ze_result_t zeCommandListGetNextCommandIdExp(ze_command_list_handle_t list,
                                             const abi::ze_mutable_command_id_exp_desc_t* descriptor,
                                             uint64_t* out) {
  return create<&EntryTable::zeCommandListGetNextCommandIdExp>(
      [&] { lookup<List>(list)->nameNextCommand(*out); }, list, descriptor, out);
}

ze_result_t zeCommandListUpdateMutableCommandsExp(ze_command_list_handle_t handle,
                                                  const abi::ze_mutable_commands_exp_desc_t* descriptor) {
  using Update = Hooks<&EntryTable::zeCommandListUpdateMutableCommandsExp>;
  const auto list = findMirror<List>(handle);
  const ze_result_t result = Update::callReal(handle, descriptor);
  if (result != ZE_RESULT_SUCCESS || !list) return result;
  const auto simulate = [&] { return Update::callOwn(handle, descriptor); };
  const Mirrored mirrored = mirror(std::cref(simulate));
  // Judging the old arguments would blame the program for what it no longer does.
  if (mirrored.refusal) list->forgetWork();
  reportDisagreement(mirrored, result);
  return result;
}

}  // namespace hook
}  // namespace

ze_result_t forwardAppend(ze_command_list_handle_t wrapped, const AppendEvents& events,
                          const std::function<ze_result_t()>& simulate,
                          const std::function<ze_result_t()>& send) {
  ze_command_list_handle_t handle = events.wrapped ? unwrap<List>(wrapped) : wrapped;
  const auto list = findMirror<List>(handle);
  if (!list) return send();
  for (uint32_t i = 0; events.waits != nullptr && i < events.waitCount; ++i)
    checkHandle(events.waits[i], events.wrapped);
  const List::Mark before = list->mark();
  const auto wait = [&](uint64_t timeout) {
    auto* const synchronize = real().zeCommandListHostSynchronize;
    return synchronize == nullptr ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE : synchronize(handle, timeout);
  };
  const auto shadow = shadowOf(list->isImmediate() ? list->context().get() : nullptr, wait);
  const Mirrored mirrored = mirror(simulate, shadow ? shadow->rehearsal() : Rehearse());
  if (std::ranges::any_of(mirrored.submitted, isWithheld)) return mirrored.result;
  // The NPU's immediate list takes nothing more once a job has failed (rule L10).
  if (!mirrored.refusal && mirrored.result == ZE_RESULT_ERROR_DEVICE_LOST && mirrored.submitted.empty())
    return mirrored.result;
  const ze_result_t result = shadow ? shadow->sendAndCompare(mirrored, send) : send();
  const bool wasFollowed = mirrored.result == ZE_RESULT_SUCCESS || !mirrored.submitted.empty();
  if (result != ZE_RESULT_SUCCESS && wasFollowed) {
    list->isImmediate() ? takeBack(mirrored) : list->rewind(before);
  } else if (result == ZE_RESULT_SUCCESS && !wasFollowed) {
    // Its events still order other commands.
    mirror([&] { return list->append(events, [] { return List::Commands{makeControl(Unfollowed{})}; }); });
  }
  reportDisagreement(mirrored, result);
  return orLost(result, mirrored);
}

void hookSubmissions(EntryTable& table) {
  ZESIM_HOOK(table, zeCommandQueueExecuteCommandLists);
  ZESIM_HOOK(table, zeCommandListAppendWaitOnEvents);
  ZESIM_HOOK_AS(table, zeCommandListAppendSignalEvent, append);
  ZESIM_HOOK_AS(table, zeCommandListAppendEventReset, append);
  ZESIM_HOOK_AS(table, zeCommandListClose, mirrorFirst);
  ZESIM_HOOK_AS(table, zeCommandListReset, mirrorFirst);
  ZESIM_HOOK(table, zeCommandListGetNextCommandIdExp);
  ZESIM_HOOK(table, zeCommandListUpdateMutableCommandsExp);
}

}  // namespace zesim::sim

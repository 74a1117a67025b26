// The real driver does the waiting. The mirror learns what the program has learnt.
#include "sim/driver/calls/faults.h"
#include "sim/driver/objects/event.h"
#include "sim/forward/hooks.h"

namespace zesim::sim {
namespace {

// `learn` gives DEVICE_LOST if a job was withheld.
template <typename Learn>
ze_result_t afterWait(ze_result_t real, Learn learn) {
  const bool isOver = real == ZE_RESULT_SUCCESS || real == ZE_RESULT_ERROR_DEVICE_LOST ||
                      real == ZE_RESULT_ERROR_UNKNOWN || faultInFlight != ZE_RESULT_SUCCESS;
  if (!isOver) return real;
  const ze_result_t own = learn();
  return real == ZE_RESULT_SUCCESS && own != ZE_RESULT_NOT_READY ? own : real;
}

template <typename Wait>
ze_result_t waitForFence(ze_fence_handle_t handle, uint64_t timeout, Wait wait) {
  const auto fence = findMirror<Fence>(handle);
  if (!fence) return wait();
  // The real fence of a withheld job is never signalled, but the work before it still has to end.
  Queue& queue = fence->queue();
  if (fence->hasFailed()) {
    return afterWait(real().zeCommandQueueSynchronize(queue.realHandle, timeout),
                     [&] { return queue.synchronize(0), fence->wait(0); });
  }
  return afterWait(wait(), [&] { return fence->wait(0); });
}

template <typename Wait>
ze_result_t waitForEvent(ze_event_handle_t handle, Wait wait) {
  meetEvent(handle);
  const auto event = findMirror<Event>(handle);
  if (!event) return wait();
  const auto learn = [&] { return ownTable<EntryTable>.zeEventHostSynchronize(handle, 0); };
  if (scheduler().isAbandoned(*event->slot())) return mirror(learn).result;
  return afterWait(wait(), [&] { return mirror(learn), ZE_RESULT_SUCCESS; });
}

namespace hook {

ze_result_t zeFenceHostSynchronize(ze_fence_handle_t fence, uint64_t timeout) {
  return waitForFence(fence, timeout, [&] { return real().zeFenceHostSynchronize(fence, timeout); });
}
ze_result_t zeFenceQueryStatus(ze_fence_handle_t fence) {
  return waitForFence(fence, 0, [&] { return real().zeFenceQueryStatus(fence); });
}
ze_result_t zeEventHostSynchronize(ze_event_handle_t event, uint64_t timeout) {
  return waitForEvent(event, [&] { return real().zeEventHostSynchronize(event, timeout); });
}
ze_result_t zeEventQueryStatus(ze_event_handle_t event) {
  return waitForEvent(event, [&] { return real().zeEventQueryStatus(event); });
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t handle, uint64_t timeout) {
  const auto queue = findMirror<Queue>(handle);
  return afterWait(real().zeCommandQueueSynchronize(handle, timeout),
                   [&] { return queue ? queue->synchronize(0) : ZE_RESULT_SUCCESS; });
}

ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t handle, uint64_t timeout) {
  const auto list = findMirror<List>(handle);
  return afterWait(real().zeCommandListHostSynchronize(handle, timeout),
                   [&] { return list && list->isImmediate() ? list->synchronize(0) : ZE_RESULT_SUCCESS; });
}

}  // namespace hook
}  // namespace

void hookWaits(EntryTable& table) {
  ZESIM_HOOK(table, zeFenceHostSynchronize);
  ZESIM_HOOK(table, zeFenceQueryStatus);
  ZESIM_HOOK(table, zeEventHostSynchronize);
  ZESIM_HOOK(table, zeEventQueryStatus);
  ZESIM_HOOK(table, zeCommandQueueSynchronize);
  ZESIM_HOOK(table, zeCommandListHostSynchronize);
  ZESIM_HOOK_AS(table, zeFenceReset, mirrorFirst);
  ZESIM_HOOK_AS(table, zeEventHostSignal, mirrorFirst);
  ZESIM_HOOK_AS(table, zeEventHostReset, mirrorFirst);
}

}  // namespace zesim::sim

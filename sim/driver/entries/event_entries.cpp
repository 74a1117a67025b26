#include "sim/checks/calls.h"
#include "sim/driver/calls/entry_table.h"
#include "sim/driver/calls/faults.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/context.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/event.h"
#include "sim/driver/objects/shared_buffers.h"

namespace zesim::sim {
namespace {

// A failed job signals nothing, and the NPU's answer is then NOT_READY (rule T6).
ze_result_t resultOf(EventStatus status) {
  if (status == EventStatus::Signalled) return ZE_RESULT_SUCCESS;
  return status == EventStatus::Abandoned && !machine().personality.hasNpuQuirks ? ZE_RESULT_ERROR_DEVICE_LOST
                                                                                 : ZE_RESULT_NOT_READY;
}

// Returns whether a fault is in flight.
bool loseSignallers(const EventSlot& event) {
  if (faultInFlight == ZE_RESULT_SUCCESS) return false;
  for (const SharedJob& job : scheduler().unfinishedJobs(event)) scheduler().lose(*job, faultInFlight);
  return true;
}

bool asksForCounters(const void* chain) {
  using Counters = abi::ze_event_pool_counter_based_exp_desc_t;
  if (machine().personality.hasNpuQuirks) {
    if (Link(chain).as<Counters>() != nullptr) reportCounterBasedPoolIgnored(currentCall);
    return false;
  }
  // For immediate lists, and for regular ones.
  constexpr uint32_t kKindsOfList = 0x3;
  walkChain(chain, [](Link link) {
    if (const auto* counters = link.as<Counters>())
      checkFlags("counter-based pool", counters->flags, kKindsOfList);
  });
  return checkChain(chain, {Counters::kType});
}

void setFromHost(ze_event_handle_t handle, bool isSignalled) {
  const auto event = lookup<Event>(handle);
  refuseUnless(!event->slot()->isCounterBased, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
               "A counter-based event can be neither signalled nor reset by the host.");
  event->exchange();
  scheduler().set(*event->slot(), isSignalled);
  event->exchange();
}

// As it is now, also in other processes.
std::shared_ptr<EventSlot> currentEvent(ze_event_handle_t handle) {
  const auto event = lookup<Event>(handle);
  event->exchange();
  return event->slot();
}

namespace entry {

// A pool needs events, and a count of devices needs their array (rule E1).
void zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t* descriptor,
                       uint32_t deviceCount, ze_device_handle_t* devices, ze_event_pool_handle_t* out) {
  lookup<Context>(context);
  requirePointer(out, "the result");
  refuseUnless(required(descriptor, "the descriptor").count > 0, ZE_RESULT_ERROR_INVALID_SIZE,
               "The pool's count is 0.");
  refuseUnless(deviceCount == 0 || devices != nullptr, ZE_RESULT_ERROR_INVALID_SIZE,
               "The device count is {}, but the array is null.", deviceCount);
  checkFlags("event pool", descriptor->flags, abi::kEventPoolFlags);
  const auto pool = std::make_shared<EventPool>(descriptor->count, asksForCounters(descriptor->pNext));
  if ((descriptor->flags & ZE_EVENT_POOL_FLAG_IPC) != 0 && !machine().personality.hasNpuQuirks &&
      !pool->isCounterBased)
    pool->sharing = std::make_unique<SharedEvents>(makeSharedFile(descriptor->count), descriptor->count);
  *out = publish(pool, ownerIn(context));
}

void zeEventPoolDestroy(ze_event_pool_handle_t pool) { destroy<EventPool>(pool); }

void zeEventCreate(ze_event_pool_handle_t handle, const ze_event_desc_t* descriptor, ze_event_handle_t* out) {
  const auto pool = lookup<EventPool>(handle);
  requirePointer(out, "the result");
  checkChain(required(descriptor, "the descriptor").pNext);
  checkFlags("event's scope", descriptor->signal | descriptor->wait,
             ZE_EVENT_SCOPE_FLAG_SUBDEVICE | ZE_EVENT_SCOPE_FLAG_DEVICE | ZE_EVENT_SCOPE_FLAG_HOST);
  *out = publish(std::make_shared<Event>(pool, descriptor->index), handle);
}

void zeEventDestroy(ze_event_handle_t event) { destroy<Event>(event); }
void zeEventHostSignal(ze_event_handle_t event) { setFromHost(event, true); }
void zeEventHostReset(ze_event_handle_t event) { setFromHost(event, false); }

// The NPU waits for jobs, and never for another thread's signal (rule E3).
ze_result_t zeEventHostSynchronize(ze_event_handle_t handle, uint64_t timeout) {
  const auto event = currentEvent(handle);
  const bool isLost = loseSignallers(*event);
  return resultOf(scheduler().wait(*event, Deadline(timeout), isLost || machine().personality.hasNpuQuirks));
}

ze_result_t zeEventQueryStatus(ze_event_handle_t handle) {
  const auto event = currentEvent(handle);
  loseSignallers(*event);
  return resultOf(scheduler().query(*event));
}

}  // namespace entry
}  // namespace

void bindEventEntries(EntryTable& table) {
  ZESIM_BIND(table, zeEventPoolCreate);
  ZESIM_BIND(table, zeEventPoolDestroy);
  ZESIM_BIND(table, zeEventCreate);
  ZESIM_BIND(table, zeEventDestroy);
  ZESIM_BIND(table, zeEventHostSignal);
  ZESIM_BIND(table, zeEventHostReset);
  ZESIM_BIND(table, zeEventHostSynchronize);
  ZESIM_BIND(table, zeEventQueryStatus);
}

}  // namespace zesim::sim

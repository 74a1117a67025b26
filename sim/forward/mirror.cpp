#include "sim/forward/mirror.h"

#include "sim/core/findings/findings.h"
#include "sim/driver/calls/role.h"
#include "sim/driver/objects/context.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/event.h"
#include "zesim/abi/results.h"

namespace zesim::sim {
namespace {

std::atomic<bool> mayHaveUnknownEvents = false;

}  // namespace

Mirrored mirror(const std::function<ze_result_t()>& simulate, Rehearse rehearse) {
  Mirrored mirrored;
  mirrored.keepsCommands = role() == Role::Shadows;
  mirrored.rehearse = std::move(rehearse);
  mirroring = &mirrored;
  try {
    mirrored.result = simulate();
  } catch (...) {
    mirrored.result = mirrored.refusal.emplace(currentRefusal()).result();
  }
  mirroring = nullptr;
  if (mirrored.refusal && mirrored.refusal->rule() == Rule::UseAfterFree &&
      !machine().personality.hasNpuQuirks)
    throw Refusal(*mirrored.refusal);
  return mirrored;
}

void reportDisagreement(const Mirrored& mirrored, ze_result_t real) {
  if (!mirrored.refusal) return;
  const Refusal& refusal = *mirrored.refusal;
  if (real == ZE_RESULT_SUCCESS) {
    report(refusal.rule() == Rule::SimulatorBug ? Rule::SimulatorBug : Rule::NotChecked,
           "The driver took a call of {} that zesim could not follow. {}", currentCall, refusal.what());
  } else if (real == refusal.result() && refusal.rule() != Rule::StaleHandle &&
             refusal.rule() != Rule::NotSimulated) {
    // The same code has most likely the same reason.
    report(refusal.rule(), "{} gave {}. {}", currentCall, abi::resultName(real), refusal.what());
  }
}

void refuseIfStale(const void* handle, std::string_view kind) {
  if (handle != nullptr && process().handles.wasDestroyed(handle)) refuseHandle(handle, kind);
}

void adoptContext(ze_context_handle_t handle) {
  const auto context = std::make_shared<Context>();
  context->real.handle = handle;
  adopt(handle, context, nullptr);
}

void meetContext(ze_context_handle_t context) {
  if (context == nullptr || process().handles.find(kHandleTag, context)) return;
  refuseIfStale(context, Context::kKind);
  static auto& mutex = *new ForkSafeMutex;
  const std::scoped_lock lock(mutex);
  if (machine().personality.hasNpuQuirks || process().handles.find(kHandleTag, context)) return;
  // A driver that has a default context is new enough to make events outside a pool.
  expectUnknownEvents();
  adoptContext(context);
}

void meetEvent(ze_event_handle_t event) {
  if (event == nullptr || process().handles.find(kHandleTag, event)) return;
  if (!mayHaveUnknownEvents) refuseIfStale(event, Event::kKind);
  // Those that drivers make outside a pool are counter-based.
  adoptEvent(event, true, nullptr);
}

void adoptEvent(ze_event_handle_t handle, bool isCounterBased, const void* parent) {
  // In a pool of its own, since the driver has judged the index.
  const auto event = std::make_shared<Event>(std::make_shared<EventPool>(1, isCounterBased), 0);
  event->slot()->realHandle = handle;
  adopt(handle, event, parent);
}

void expectUnknownEvents() { mayHaveUnknownEvents = true; }

}  // namespace zesim::sim

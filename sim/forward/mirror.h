#pragma once

#include <optional>

#include "sim/driver/calls/handles.h"
#include "sim/driver/objects/mirroring.h"

// The simulator's side of a call that goes to a real driver. It answers nothing: where it would refuse, the
// real driver has the last word.
namespace zesim::sim {

struct Mirrored : Mirroring {
  ze_result_t result = ZE_RESULT_SUCCESS;
  std::optional<Refusal> refusal;
};

// Runs some of the simulator's code, and keeps its refusal. Only a use of freed memory on the GPU is thrown,
// since the real driver would go ahead with it.
Mirrored mirror(const std::function<ze_result_t()>& simulate, Rehearse rehearse = {});

// After the real driver has answered a call that the simulator would have refused.
void reportDisagreement(const Mirrored& mirrored, ze_result_t real);

// Refuses a handle that the program has destroyed, which Intel's drivers would use unchecked.
void refuseIfStale(const void* handle, std::string_view kind);
// Also takes in a context that the program did not make, as the default one.
void meetContext(ze_context_handle_t context);
// Also takes in an event that a function unknown to zesim has made.
void meetEvent(ze_event_handle_t event);
// From now on an event may be new though its address is that of a destroyed one.
void expectUnknownEvents();

template <typename T>
void adopt(typename T::Handle handle, std::shared_ptr<T> object, const void* parent) {
  process().handles.adopt(kHandleTag, handle, std::move(object), parent);
}

void adoptContext(ze_context_handle_t handle);
void adoptEvent(ze_event_handle_t handle, bool isCounterBased, const void* parent);

// Null if zesim did not see it made. Refuses one that is stale, or of another kind.
template <typename T>
std::shared_ptr<T> findMirror(typename T::Handle handle) {
  if (handle == nullptr) return nullptr;
  const auto any = process().handles.find(kHandleTag, handle);
  if (!any) refuseIfStale(handle, T::kKind);
  auto object = std::dynamic_pointer_cast<T>(any);
  if (any && !object) refuseHandle(handle, T::kKind);
  return object;
}

}  // namespace zesim::sim

#pragma once

#include <tuple>

#include "sim/driver/calls/entry_table.h"
#include "sim/forward/submission.h"
#include "zesim/abi/graph.h"

// A hook is what the program calls in place of one of the real driver's functions.
namespace zesim::sim {

// For the core API and for an extension: the real driver's functions, and the simulator's.
template <typename Table>
inline constinit Table realTable{};
template <typename Table>
inline constinit Table ownTable{};
inline const EntryTable& real() { return realTable<EntryTable>; }

// Refuses an argument that is a stale handle. An extension's are as the loader wrapped them (rule K14).
template <typename T>
void checkHandle(T value, bool isWrapped) {
  const auto own = [&](zel_handle_type_t type) {
    if constexpr (std::is_pointer_v<T> && std::is_convertible_v<T, void*>)
      return isWrapped ? static_cast<T>(translateHandle(type, value)) : value;
  };
  if constexpr (std::is_same_v<T, ze_event_handle_t>) {
    meetEvent(own(ZEL_HANDLE_EVENT));
  } else if constexpr (std::is_same_v<T, ze_context_handle_t>) {
    meetContext(own(ZEL_HANDLE_CONTEXT));
  } else if constexpr (std::is_same_v<T, ze_command_list_handle_t>) {
    refuseIfStale(own(ZEL_HANDLE_COMMAND_LIST), "command list");
  } else if constexpr (std::is_same_v<T, ze_command_queue_handle_t>) {
    refuseIfStale(value, "command queue");
  } else if constexpr (std::is_same_v<T, ze_fence_handle_t>) {
    refuseIfStale(value, "fence");
  } else if constexpr (std::is_same_v<T, ze_event_pool_handle_t>) {
    refuseIfStale(value, "event pool");
  } else if constexpr (std::is_same_v<T, ze_module_handle_t>) {
    refuseIfStale(value, "module");
  } else if constexpr (std::is_same_v<T, ze_kernel_handle_t>) {
    refuseIfStale(value, "kernel");
  } else if constexpr (std::is_same_v<T, abi::ze_graph_handle_t>) {
    refuseIfStale(value, "graph");
  }
}

// The ways to hook the function in a slot.
template <auto Slot>
struct Hooks;

template <typename Table, typename... Args, ze_result_t (*Table::*Slot)(Args...)>
struct Hooks<Slot> {
  static constexpr bool kIsWrapped = !std::is_same_v<Table, EntryTable>;
  static constexpr size_t kCount = sizeof...(Args);

  static void checkHandles(Args... args) { (checkHandle(args, kIsWrapped), ...); }
  static ze_result_t callReal(Args... args) { return (realTable<Table>.*Slot)(args...); }
  static ze_result_t callOwn(Args... args) {
    auto* own = ownTable<Table>.*Slot;
    refuseUnless(own != nullptr, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "It does not know what that touches.");
    return own(args...);
  }

  static ze_result_t passOn(Args... args) {
    checkHandles(args...);
    return callReal(args...);
  }

  // For a call after which the device may act at once, or an address may be used again.
  static ze_result_t mirrorFirst(Args... args) {
    checkHandles(args...);
    const auto simulate = [&] { return callOwn(args...); };
    const Mirrored mirrored = mirror(std::cref(simulate));
    const ze_result_t result = callReal(args...);
    reportDisagreement(mirrored, result);
    return result;
  }

  // It ends with an event to signal and a list of events to wait for.
  static constexpr bool hasEventParameters() {
    if constexpr (kCount >= 4) {
      using All = std::tuple<Args...>;
      return std::is_same_v<std::tuple_element_t<0, All>, ze_command_list_handle_t> &&
             std::is_same_v<std::tuple_element_t<kCount - 3, All>, ze_event_handle_t> &&
             std::is_same_v<std::tuple_element_t<kCount - 1, All>, ze_event_handle_t*>;
    }
    return false;
  }

  template <ze_result_t (*Simulate)(Args...)>
  static ze_result_t appendWith(Args... args) {
    checkHandles(args...);
    const std::tuple all(args...);
    AppendEvents events{.wrapped = kIsWrapped};
    if constexpr (hasEventParameters())
      events = {std::get<kCount - 3>(all), std::get<kCount - 2>(all), std::get<kCount - 1>(all), kIsWrapped};
    const auto simulate = [&] { return Simulate(args...); };
    const auto send = [&] { return callReal(args...); };
    return forwardAppend(std::get<0>(all), events, std::cref(simulate), std::cref(send));
  }
  static ze_result_t append(Args... args) { return appendWith<callOwn>(args...); }

  static ze_result_t byDefault(Args... args) {
    if constexpr (hasEventParameters()) return append(args...);
    return passOn(args...);
  }
};

// A new object may have the address of a destroyed one, and is not stale even if it gets no mirror.
template <typename Argument>
void pardonIfResult(Argument argument) {
  if constexpr (std::is_pointer_v<Argument> && std::is_pointer_v<std::remove_pointer_t<Argument>>) {
    if (argument != nullptr) process().handles.pardon(*argument);
  }
}

// For a creation: `remember` runs if the real driver has made the object.
template <auto Slot, typename Remember, typename... Args>
ze_result_t create(Remember remember, Args... args) {
  const ze_result_t result = Hooks<Slot>::passOn(args...);
  if (result != ZE_RESULT_SUCCESS) return result;
  (pardonIfResult(args), ...);
  reportDisagreement(mirror([&] { return remember(), ZE_RESULT_SUCCESS; }), result);
  return result;
}

// The mirror goes first, since another thread may get the address as soon as the real object has gone.
template <auto Slot, typename T>
ze_result_t destroyBoth(typename T::Handle handle) {
  Hooks<Slot>::checkHandles(handle);
  findMirror<T>(handle);
  process().handles.remove(handle);
  const ze_result_t result = Hooks<Slot>::callReal(handle);
  if (result != ZE_RESULT_SUCCESS) process().handles.pardon(handle);
  return result;
}

#define ZESIM_SLOT(table, name) &std::remove_reference_t<decltype(table)>::name
// Points a slot at one of the ways of Hooks, or at the function of the same name in namespace `hook`.
#define ZESIM_HOOK_AS(table, name, way) \
  (table).name = &Guarded<#name, &Hooks<ZESIM_SLOT(table, name)>::way>::call
#define ZESIM_HOOK(table, name) (table).name = &Guarded<#name, &hook::name>::call
#define ZESIM_HOOK_DESTROY(table, name, Type) \
  (table).name = &Guarded<#name, &destroyBoth<ZESIM_SLOT(table, name), Type>>::call

void hookObjects(EntryTable& table);
void hookSubmissions(EntryTable& table);
void hookWaits(EntryTable& table);

}  // namespace zesim::sim

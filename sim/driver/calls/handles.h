#pragma once

#include <level_zero/loader/ze_loader.h>

#include "sim/driver/calls/entry.h"
#include "sim/driver/calls/process.h"

// From handles to this driver's objects, and back.
namespace zesim::sim {

// Each driver's library defines this, from abi/zesim.h.
extern const uint64_t kHandleTag;

[[noreturn]] void refuseHandle(const void* handle, std::string_view kind);

// The handle goes when `parent` does, which may be null.
template <typename T>
typename T::Handle publish(std::shared_ptr<T> object, const void* parent) {
  return static_cast<typename T::Handle>(process().handles.add(kHandleTag, std::move(object), parent));
}

template <typename T>
std::shared_ptr<T> lookup(typename T::Handle handle) {
  auto object = std::dynamic_pointer_cast<T>(process().handles.find(kHandleTag, handle));
  if (!object) refuseHandle(handle, T::kKind);
  return object;
}

template <typename T>
void destroy(typename T::Handle handle) {
  lookup<T>(handle);
  process().handles.remove(handle);
}

void* translateHandle(zel_handle_type_t type, void* handle);

// For extension functions alone: the loader is not in their path, so they get its wrapped handles, which must
// be unwrapped exactly once (rules K14 and K15).
template <typename T>
typename T::Handle unwrap(typename T::Handle handle) {
  return static_cast<typename T::Handle>(translateHandle(T::kLoaderType, handle));
}

template <typename T>
std::shared_ptr<T> lookupWrapped(typename T::Handle handle) {
  return lookup<T>(unwrap<T>(handle));
}

}  // namespace zesim::sim

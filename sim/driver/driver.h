#pragma once

#include "sim/core/settings.h"
#include "sim/core/trace.h"
#include "sim/driver/handles.h"

namespace zesim::sim {

struct Driver : Object {
  using Handle = ze_driver_handle_t;
  static constexpr std::string_view kKind = "driver";
};

struct Device : Object {
  using Handle = ze_device_handle_t;
  static constexpr std::string_view kKind = "device";
  static constexpr auto kLoaderType = ZEL_HANDLE_DEVICE;
};

// The one driver and device of this library, set up on first use from the environment.
struct Machine {
  Settings settings;
  ze_driver_handle_t driver;
  ze_device_handle_t device;
};

// Throws Problem::BadSetting.
const Machine& machine();

inline const Profile& profile() { return machine().settings.profile; }

// The device's clock, which follows the host's monotonic one.

uint64_t deviceTicks(uint64_t nanoseconds);

// Rule D6: a count of 0 asks for the total; any other is lowered to it, and that many items are written.
template <typename Item, typename Write>
void enumerate(uint32_t* count, Item* items, size_t total, Write write) {
  const bool asksForTotal = required(count, "the count") == 0;
  *count = static_cast<uint32_t>(asksForTotal ? total : std::min<size_t>(*count, total));
  if (asksForTotal) return;
  requirePointer(items, "the array");
  for (uint32_t i = 0; i < *count; ++i) write(items[i], i);
}

}  // namespace zesim::sim

#pragma once

#include "sim/core/findings/trace.h"
#include "sim/core/settings/settings.h"
#include "sim/driver/calls/handles.h"

namespace zesim::sim {

struct Driver : Object {
  using Handle = ze_driver_handle_t;
  static constexpr std::string_view kKind = "driver";
  static constexpr auto kLoaderType = ZEL_HANDLE_DRIVER;
};

struct Device : Object {
  using Handle = ze_device_handle_t;
  static constexpr std::string_view kKind = "device";
  static constexpr auto kLoaderType = ZEL_HANDLE_DEVICE;
};

struct Extension {
  std::string name;
  Version version;
};

// Where the two drivers differ, in what they share.
struct Personality {
  bool isPresent;
  std::string_view kind;  // "NPU" or "GPU"
  std::unique_ptr<Backend> backend;
  std::string description;
  uint32_t initFlag;
  Version api;
  ze_driver_uuid_t uuid;
  uint32_t version;
  uint64_t ticksPerSecond;
  std::vector<Extension> extensions;
  void* (*findExtension)(std::string_view name);
  size_t longestFillPattern = 128;
  int mostQueues = INT32_MAX;
  uint64_t memoryBytes = UINT64_MAX;
  uint64_t largestAllocation = UINT64_MAX;  // unless the program asks for relaxed limits
  bool hasCopyEngine = false;
  bool hasInitDrivers = true;
  bool hasImmediateLists = true;
  bool knowsDeviceSync = false;
  // Where Intel's NPU driver goes its own way, and the GPU's follows the specification. Each use says how.
  bool hasNpuQuirks = false;
  // Gets each new allocation of device memory that is not to be exported.
  void (*watchDeviceMemory)(const std::shared_ptr<Allocation>&) = nullptr;
};
// Each driver's library defines this.
Personality makePersonality(const Settings& settings);

// The one driver and device of this library, set up on first use.
struct Machine {
  const Settings& settings;
  Personality personality = makePersonality(settings);
  ze_driver_handle_t driver;
  ze_device_handle_t device;
};

// Throws Problem::BadSetting.
const Machine& machine();

inline const Profile& profile() { return machine().settings.profile; }

// The parent of a context's objects, or of a queue's fences. On the NPU they go with it (rule D13); on the
// GPU they may be destroyed after it.
inline const void* ownerIn(const void* owner) { return machine().personality.hasNpuQuirks ? owner : nullptr; }

// A loader may ask with room but no array (rule K11).
void listOwnDriver(uint32_t* count, ze_driver_handle_t* drivers, bool isPresent);

// All but what is chained.
void describeDriver(ze_driver_handle_t driver, ze_driver_properties_t* properties);

// The device's clock, which follows the host's monotonic one.
uint64_t deviceTicks(uint64_t nanoseconds);

// Rule D6: a count of 0 asks for the total; any other is lowered to it, and that many items are written. On
// the GPU, so does a null array.
template <typename Item, typename Write>
void enumerate(uint32_t* count, Item* items, size_t total, Write write) {
  const bool asksForTotal =
      required(count, "the count") == 0 || (items == nullptr && !machine().personality.hasNpuQuirks);
  *count = static_cast<uint32_t>(asksForTotal ? total : std::min<size_t>(*count, total));
  if (asksForTotal) return;
  requirePointer(items, "the array");
  for (uint32_t i = 0; i < *count; ++i) write(items[i], i);
}

// Clears all but the stype and pNext, which belong to the caller.
template <typename Properties>
Properties& cleared(Properties& properties) {
  return properties = {properties.stype, properties.pNext};
}

template <typename Properties>
Properties& deviceQuery(ze_device_handle_t device, Properties* properties) {
  lookup<Device>(device);
  return cleared(required(properties, "the properties"));
}

// For a list of which the device has one item. Without an array, any count asks for the total.
template <typename Item, typename Write>
void describeOnly(ze_device_handle_t device, uint32_t* count, Item* items, Write write) {
  lookup<Device>(device);
  if (items == nullptr) required(count, "the count") = 0;
  enumerate(count, items, 1, [&](Item& item, size_t) { write(cleared(item)); });
}

}  // namespace zesim::sim

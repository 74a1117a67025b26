// Sysman's queries for the GPU and its memory.
#include <level_zero/zes_api.h>

#include "sim/driver/calls/strings.h"
#include "sim/driver/entries/sysman.h"
#include "sim/driver/objects/context.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/kernels/product.h"

namespace zesim::sim {
namespace {

// The device's handle is also that of its one module of memory.
void checkMemory(zes_mem_handle_t memory) { lookup<Device>(reinterpret_cast<ze_device_handle_t>(memory)); }

namespace entry {

using sysman::zesDeviceGet;
using sysman::zesDriverGet;
using sysman::zesInit;

void zesDriverGetExtensionProperties(zes_driver_handle_t driver, uint32_t* count, void* /*extensions*/) {
  lookup<Driver>(driver);
  required(count, "the count") = 0;
}

// Programs ask each driver in turn, so another's device is no finding.
ze_result_t zesDriverGetDeviceByUuidExp(zes_driver_handle_t driver, ze_device_uuid_t uuid,
                                        zes_device_handle_t* device, ze_bool_t* isPart, uint32_t* part) {
  lookup<Driver>(driver);
  if (!std::ranges::equal(uuid.id, machine().personality.uuid.id)) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  required(device, "the result") = machine().device;
  required(isPart, "the result") = 0;
  required(part, "the result") = 0;
  return ZE_RESULT_SUCCESS;
}

void zesDeviceGetProperties(zes_device_handle_t device, zes_device_properties_t* properties) {
  lookup<Device>(device);
  zes_device_properties_t& out = required(properties, "the properties");
  describeGpu(cleared(out.core));
  out.numSubdevices = 0;
  writeName(out.serialNumber, "unknown");
  writeName(out.boardNumber, "unknown");
  writeName(out.brandName, "zesim");
  writeName(out.modelName, out.core.name);
  writeName(out.vendorName, "Intel(R) Corporation");
  writeName(out.driverVersion, "unknown");
}

void zesDeviceEnumMemoryModules(zes_device_handle_t device, uint32_t* count, zes_mem_handle_t* modules) {
  lookup<Device>(device);
  enumerate(count, modules, 1,
            [&](zes_mem_handle_t& memory, size_t) { memory = reinterpret_cast<zes_mem_handle_t>(device); });
}

void zesMemoryGetProperties(zes_mem_handle_t memory, zes_mem_properties_t* properties) {
  checkMemory(memory);
  zes_mem_properties_t& out = cleared(required(properties, "the properties"));
  out.type = ZES_MEM_TYPE_DDR;
  out.location = ZES_MEM_LOC_DEVICE;
  out.physicalSize = totalDeviceMemory();
  out.busWidth = out.numChannels = -1;
}

void zesMemoryGetState(zes_mem_handle_t memory, zes_mem_state_t* state) {
  checkMemory(memory);
  cleared(required(state, "the state")).health = ZES_MEM_HEALTH_OK;
  state->size = totalDeviceMemory();
  state->free = freeDeviceMemory();
}

// It has no fans, sensors, power domains or their like.
void zesDeviceEnumOtherParts(zes_device_handle_t device, uint32_t* count, void* /*parts*/) {
  lookup<Device>(device);
  required(count, "the count") = 0;
}

// Programs ask in order to learn that there is none, so this is no finding.
ze_result_t zesDeviceGetCardPowerDomain(zes_device_handle_t device, zes_pwr_handle_t* /*domain*/) {
  lookup<Device>(device);
  return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

}  // namespace entry
}  // namespace

void* findSysmanEntry(std::string_view name) {
#define ZESIM_FIND(function) \
  if (name == #function) return reinterpret_cast<void*>(ZESIM_GUARDED(function))
  ZESIM_FIND(zesInit);
  ZESIM_FIND(zesDriverGet);
  ZESIM_FIND(zesDriverGetExtensionProperties);
  ZESIM_FIND(zesDeviceGet);
  ZESIM_FIND(zesDriverGetDeviceByUuidExp);
  ZESIM_FIND(zesDeviceGetProperties);
  ZESIM_FIND(zesDeviceEnumMemoryModules);
  ZESIM_FIND(zesMemoryGetProperties);
  ZESIM_FIND(zesMemoryGetState);
  ZESIM_FIND(zesDeviceGetCardPowerDomain);
  return name.starts_with("zesDeviceEnum") ? reinterpret_cast<void*>(ZESIM_GUARDED(zesDeviceEnumOtherParts))
                                           : nullptr;
}

}  // namespace zesim::sim

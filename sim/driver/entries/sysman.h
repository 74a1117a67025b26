#pragma once

#include <level_zero/zes_api.h>

#include "sim/driver/objects/driver.h"

// How Sysman finds a driver and its device. Its handles are those of the core API.
namespace zesim::sim::sysman {

inline ze_result_t zesInit(uint32_t /*flags*/) {
  return machine().personality.isPresent ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

inline void zesDriverGet(uint32_t* count, zes_driver_handle_t* drivers) {
  listOwnDriver(count, drivers, machine().personality.isPresent);
}

inline void zesDeviceGet(zes_driver_handle_t driver, uint32_t* count, zes_device_handle_t* devices) {
  lookup<Driver>(driver);
  enumerate(count, devices, 1, [](zes_device_handle_t& device, size_t) { device = machine().device; });
}

}  // namespace zesim::sim::sysman

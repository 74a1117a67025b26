#pragma once

#include <level_zero/ze_api.h>

namespace zesim::sim {

// The library of the real driver for that kind of device, or null. It is one of those that
// ZESIM_REAL_DRIVERS lists, or else has one of Intel's names.
void* openRealDriver(ze_device_type_t kind);

}  // namespace zesim::sim

#pragma once

#include "zesim/abi/graph.h"
#include "zesim/device.h"

namespace zesim::detail {

inline constexpr const char* kStridesOption = "NPU_ENABLE_STRIDES_FOR";

struct FoundDevice {
  DeviceInfo info;
  ze_driver_handle_t driver;
  ze_device_handle_t device;
  // Null on a GPU. An old driver's table ends with the last slot of version info.graphExtension (rule R2).
  const abi::ze_graph_dditable_ext_t* graphs;

  [[nodiscard]] bool hasGraphExtension(uint32_t minor) const {
    return info.graphExtension >= ZE_MAKE_VERSION(1, minor);
  }
};

// Every NPU and GPU. Throws if there is none, or if one is not of the selected target.
std::vector<FoundDevice> findDevices();

// Null if the driver lacks it.
void* findExtension(ze_driver_handle_t driver, const char* name);

}  // namespace zesim::detail

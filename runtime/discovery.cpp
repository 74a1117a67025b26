#include "discovery.h"

#include "checks.h"
#include "zesim/abi/zesim.h"
#include "zesim/level_zero.h"
#include "zesim/target.h"

namespace zesim::detail {
namespace {

// Asks for the count, and then for the items.
template <typename Item, typename Get, typename... Handles>
std::vector<Item> listOf(const char* call, Get* get, Handles... handles) {
  uint32_t count = 0;
  check(call, get(handles..., &count, nullptr));
  std::vector<Item> items(count);
  if (count > 0) check(call, get(handles..., &count, items.data()));
  return items;
}

// Older drivers list each version under a name of its own (rule R1).
ze_driver_extension_properties_t newest(ze_driver_handle_t driver, std::string_view prefix) {
  ze_driver_extension_properties_t best{};
  for (const auto& extension : listOf<ze_driver_extension_properties_t>(
           "zeDriverGetExtensionProperties", levelZero().zeDriverGetExtensionProperties, driver)) {
    if (std::string_view(extension.name).starts_with(prefix) && ZE_MAJOR_VERSION(extension.version) == 1 &&
        extension.version > best.version) {
      best = extension;
    }
  }
  return best;
}

void describeGraphs(FoundDevice& found) {
  const auto extension = newest(found.driver, abi::kGraphExtension);
  found.graphs = static_cast<abi::ze_graph_dditable_ext_t*>(findExtension(found.driver, extension.name));
  if (found.graphs == nullptr) return;
  DeviceInfo& info = found.info;
  info.graphExtension = extension.version;
  abi::ze_device_graph_properties_t properties{};
  ZESIM_CALL(*found.graphs, pfnDeviceGetGraphProperties, found.device, &properties);
  info.compilerVersion = ZE_MAKE_VERSION(properties.compilerVersion.major, properties.compilerVersion.minor);
  info.strides = found.hasGraphExtension(15) &&
                 found.graphs->pfnCompilerIsOptionSupported(found.device, abi::OptionKind::Compiler,
                                                            kStridesOption, nullptr) == ZE_RESULT_SUCCESS;
  if (levelZero().zeCommandListUpdateMutableCommandsExp != nullptr)
    info.mutableLists = newest(found.driver, abi::kMutableListExtension).version;
}

FoundDevice describe(ze_driver_handle_t driver, ze_device_handle_t device,
                     const ze_device_properties_t& properties) {
  ze_driver_properties_t driverProperties{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  ze_api_version_t api{};
  ZESIM_CALL(levelZero(), zeDriverGetProperties, driver, &driverProperties);
  ZESIM_CALL(levelZero(), zeDriverGetApiVersion, driver, &api);
  // The driver is asked, since its file may have been given Intel's name.
  const char* simulates = "";
  if (void* getDescription = findExtension(driver, abi::kGetDescription))
    check(abi::kGetDescription, reinterpret_cast<abi::zesimGetDescription_t*>(getDescription)(&simulates));
  FoundDevice found{{.kind = properties.type == ZE_DEVICE_TYPE_GPU ? Kind::Gpu : Kind::Npu,
                     .name = properties.name,
                     .id = properties.deviceId,
                     .simulates = simulates,
                     .driverVersion = driverProperties.driverVersion,
                     .apiVersion = api},
                    driver,
                    device};
  if (found.info.kind == Kind::Npu) describeGraphs(found);
  return found;
}

void checkTarget(const DeviceInfo& info) {
  if (currentTarget() != Target::Sim) {
    require(info.simulates.empty(), "The target is {}, but the driver that was found is zesim ({}).",
            nameOf(currentTarget()), info.simulates);
  } else {
    require(
        !info.simulates.empty(),
        "The target is sim, but the loader offers '{}', which is not zesim. Start the program with `zesim "
        "run`, or set {}=hardware.",
        info.name, kTargetVariable);
  }
}

}  // namespace

void* findExtension(ze_driver_handle_t driver, const char* name) {
  void* address = nullptr;
  const ze_result_t result = levelZero().zeDriverGetExtensionFunctionAddress(driver, name, &address);
  return result == ZE_RESULT_SUCCESS ? address : nullptr;
}

std::vector<FoundDevice> findDevices() {
  const LevelZero& ze = levelZero();
  std::vector<FoundDevice> found;
  for (ze_driver_handle_t driver : listOf<ze_driver_handle_t>("zeDriverGet", ze.zeDriverGet)) {
    // Intel's driver has given a null handle when its device was absent: intel/linux-npu-driver#26.
    if (driver == nullptr) continue;
    for (ze_device_handle_t device : listOf<ze_device_handle_t>("zeDeviceGet", ze.zeDeviceGet, driver)) {
      ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
      ZESIM_CALL(ze, zeDeviceGetProperties, device, &properties);
      if (properties.type != ZE_DEVICE_TYPE_GPU && properties.type != ZE_DEVICE_TYPE_VPU) continue;
      checkTarget(found.emplace_back(describe(driver, device, properties)).info);
    }
  }
  if (found.empty()) {
    throw Error(fmt::format("The target is {}, but no device was found.", nameOf(currentTarget())),
                ZE_RESULT_ERROR_UNINITIALIZED);
  }
  return found;
}

}  // namespace zesim::detail

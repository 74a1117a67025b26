#include "sim/forward/real_driver.h"

#include <dlfcn.h>

#include <array>
#include <filesystem>

#include "sim/core/system/environment.h"
#include "sim/core/text/text.h"
#include "sim/driver/calls/entry_table.h"
#include "zesim/abi/zesim.h"

namespace zesim::sim {
namespace {

constexpr auto kIntels = std::to_array<std::pair<std::string_view, ze_device_type_t>>({
    {"libze_intel_npu.so.1", ZE_DEVICE_TYPE_VPU},
    {"libze_intel_vpu.so.1", ZE_DEVICE_TYPE_VPU},
    {"libze_intel_gpu.so.1", ZE_DEVICE_TYPE_GPU},
});

// Those entry points of API 1.0 that tell what a driver drives.
EntryTable readFirstTables(void* library) {
  EntryTable table;
  for (const auto& [which, name] : {std::pair{DispatchTable::Global, "zeGetGlobalProcAddrTable"},
                                    {DispatchTable::Driver, "zeGetDriverProcAddrTable"},
                                    {DispatchTable::Device, "zeGetDeviceProcAddrTable"}}) {
    // With room for a driver that writes all the slots that it knows.
    std::array<void*, 256> slots{};
    auto* getter = reinterpret_cast<TableGetter*>(dlsym(library, name));
    if (getter != nullptr && getter(ZE_API_VERSION_1_0, slots.data()) == ZE_RESULT_SUCCESS)
      table.read(which, ZE_API_VERSION_1_0, slots.data());
  }
  return table;
}

bool drives(void* library, ze_device_type_t kind) {
  const EntryTable ze = readFirstTables(library);
  if (ze.zeInit == nullptr || ze.zeDriverGet == nullptr || ze.zeDeviceGet == nullptr ||
      ze.zeDeviceGetProperties == nullptr)
    return false;
  uint32_t count = 1;
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  return ze.zeInit(0) == ZE_RESULT_SUCCESS && ze.zeDriverGet(&count, &driver) == ZE_RESULT_SUCCESS &&
         driver != nullptr && ze.zeDeviceGet(driver, &(count = 1), &device) == ZE_RESULT_SUCCESS &&
         device != nullptr && ze.zeDeviceGetProperties(device, &properties) == ZE_RESULT_SUCCESS &&
         properties.type == kind;
}

}  // namespace

void* openRealDriver(ze_device_type_t kind) {
  std::vector<std::string> paths = split(variable(abi::kRealDriversVariable), ',');
  if (paths.empty()) {
    for (const auto& [name, driven] : kIntels) paths.emplace_back(name);
  }
  for (const std::string& path : paths) {
    // A driver is initialised only if its name does not tell, since the program may yet choose the flags.
    const auto* known = std::ranges::find(kIntels, std::filesystem::path(path).filename().string(),
                                          &decltype(kIntels)::value_type::first);
    if (known != kIntels.end() && known->second != kind) continue;
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (library != nullptr && (known != kIntels.end() || drives(library, kind))) return library;
  }
  return nullptr;
}

}  // namespace zesim::sim

// The entry points that find the driver and the device, and describe them.
#include "sim/core/pages.h"
#include "sim/driver/chain.h"
#include "sim/driver/driver.h"
#include "sim/npu/entries.h"
#include "sim/npu/extensions.h"
#include "sim/npu/strings.h"

namespace zesim::sim {
namespace {

// Intel's driver reports the time of its build. This is 2026-01-01, plus the release, so that OpenVINO's
// cache, which it keys, tells releases apart.
uint32_t driverVersion(const Version& release) {
  return 1'767'225'600U + release.minor * 100U + release.patch;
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

// Rule D9. A loader asks every driver whatever the flags, so saying no is no finding.
bool wantsNpu(uint32_t flags) { return flags == 0 || (flags & abi::kInitNpu) != 0; }

namespace entry {

ze_result_t zeInit(ze_init_flags_t flags) {
  if (!wantsNpu(flags)) return ZE_RESULT_ERROR_UNINITIALIZED;
  return machine().settings.hasDevice ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

// A loader may call this before any initialisation, and with room but no array (rule K11).
void zeDriverGet(uint32_t* count, ze_driver_handle_t* drivers) {
  const bool hasRoom = required(count, "the count") > 0 && drivers != nullptr;
  *count = machine().settings.hasDevice ? 1 : 0;
  if (hasRoom && *count > 0) *drivers = machine().driver;
}

ze_result_t zeInitDrivers(uint32_t* count, ze_driver_handle_t* drivers,
                          abi::ze_init_driver_type_desc_t* descriptor) {
  // As the loader answers for a driver that lacks it (rule K10).
  if (!profile().has(Feature::InitDrivers)) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  if (const ze_result_t result = entry::zeInit(required(descriptor, "the descriptor").flags);
      result != ZE_RESULT_SUCCESS)
    return result;
  entry::zeDriverGet(count, drivers);
  return ZE_RESULT_SUCCESS;
}

void zeDriverGetApiVersion(ze_driver_handle_t driver, ze_api_version_t* version) {
  lookup<Driver>(driver);
  required(version, "the version") = static_cast<ze_api_version_t>(profile().release->api.packed());
}

// The loader chains a struct of its own here, and fails if that is refused (rule K12).
void zeDriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t* properties) {
  lookup<Driver>(driver);
  required(properties, "the properties").uuid = abi::kNpuDriverUuid;
  properties->driverVersion = driverVersion(profile().release->version);
}

void zeDriverGetIpcProperties(ze_driver_handle_t driver, ze_driver_ipc_properties_t* properties) {
  lookup<Driver>(driver);
  required(properties, "the properties").flags = ZE_IPC_PROPERTY_FLAG_MEMORY;
}

void zeDriverGetExtensionProperties(ze_driver_handle_t driver, uint32_t* count,
                                    ze_driver_extension_properties_t* out) {
  lookup<Driver>(driver);
  const std::vector<Extension> extensions = listExtensions(profile());
  enumerate(count, out, extensions.size(), [&](ze_driver_extension_properties_t& item, size_t i) {
    writeName(item.name, extensions[i].name);
    item.version = extensions[i].version.packed();
  });
}

// Asking for a name is how programs probe, so an unknown one is no finding.
ze_result_t zeDriverGetExtensionFunctionAddress(ze_driver_handle_t driver, const char* name, void** out) {
  // A loader may ask for a function of its own before it has a driver handle (rule K11).
  if (driver == nullptr) return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
  lookup<Driver>(driver);
  requirePointer(name, "the name");
  requirePointer(out, "the result");
  void* table = findExtensionTable(name);
  if (table == nullptr) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  *out = table;
  return ZE_RESULT_SUCCESS;
}

void zeDeviceGet(ze_driver_handle_t driver, uint32_t* count, ze_device_handle_t* devices) {
  lookup<Driver>(driver);
  enumerate(count, devices, 1, [](ze_device_handle_t& device, size_t) { device = machine().device; });
}

void zeDeviceGetSubDevices(ze_device_handle_t device, uint32_t* count, ze_device_handle_t* /*devices*/) {
  lookup<Device>(device);
  required(count, "the count") = 0;
}

// Rules D7 and D8.
void zeDeviceGetProperties(ze_device_handle_t handle, ze_device_properties_t* properties) {
  lookup<Device>(handle);
  const DeviceProfile& device = *profile().device;
  uint64_t resolution = required(properties, "the properties").timerResolution;
  if (properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES)
    resolution = 1'000'000'000 / device.ticksPerSecond;
  if (properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2) resolution = device.ticksPerSecond;
  ze_device_properties_t& out = cleared(*properties);
  out.type = ZE_DEVICE_TYPE_VPU;
  out.vendorId = 0x8086;
  out.deviceId = device.deviceId;
  out.flags = ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
  out.subdeviceId = UINT16_MAX;
  out.maxMemAllocSize = hostMemoryBytes();
  out.maxHardwareContexts = 64;
  out.maxCommandQueuePriority = 2;
  out.numThreadsPerEU = 1;
  out.physicalEUSimdWidth = device.simdWidth;
  out.numEUsPerSubslice = device.unitsPerSubslice;
  out.numSubslicesPerSlice = 1;
  out.numSlices = device.clusters;
  out.timerResolution = resolution;
  out.timestampValidBits = 64;
  out.uuid = abi::kNpuDeviceUuid;
  writeName(out.name, "Intel(R) AI Boost");
  walkChain(out.pNext, [](Link link) {
    if (auto* version = link.as<abi::ze_device_ip_version_ext_t>()) {
      version->ipVersion = 0;
    } else if (auto* lists = link.as<abi::ze_mutable_command_list_exp_properties_t>()) {
      lists->mutableCommandListFlags = 0;
      lists->mutableCommandFlags = abi::kMutateGraphArgumentsDeprecated |
                                   (profile().has(Feature::MutableLists11) ? abi::kMutateGraphArguments : 0);
    } else {
      link.refuseAsUnknown();
    }
  });
}

void zeDeviceGetComputeProperties(ze_device_handle_t device, ze_device_compute_properties_t* out) {
  deviceQuery(device, out);
}
void zeDeviceGetImageProperties(ze_device_handle_t device, ze_device_image_properties_t* out) {
  deviceQuery(device, out);
}
void zeDevicePciGetPropertiesExt(ze_device_handle_t device, ze_pci_ext_properties_t* out) {
  deviceQuery(device, out).address = {.domain = 0, .bus = 0, .device = 0x0b, .function = 0};
}

void zeDeviceGetP2PProperties(ze_device_handle_t device, ze_device_handle_t peer,
                              ze_device_p2p_properties_t* out) {
  lookup<Device>(peer);
  deviceQuery(device, out);
}

void zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t* count,
                                            ze_command_queue_group_properties_t* groups) {
  lookup<Device>(device);
  // Without an array, any count asks for the total.
  if (groups == nullptr) required(count, "the count") = 0;
  enumerate(count, groups, 1, [](ze_command_queue_group_properties_t& group, size_t) {
    group.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    group.maxMemoryFillPatternSize = sizeof(uint32_t);
    group.numQueues = 1;
  });
}

void zeDeviceGetMemoryProperties(ze_device_handle_t device, uint32_t* count,
                                 ze_device_memory_properties_t* memories) {
  lookup<Device>(device);
  if (memories == nullptr) required(count, "the count") = 0;
  enumerate(count, memories, 1,
            [](ze_device_memory_properties_t& memory, size_t) { writeName(cleared(memory).name, "DDR"); });
}

void zeDeviceGetMemoryAccessProperties(ze_device_handle_t device, ze_device_memory_access_properties_t* out) {
  constexpr uint32_t kAccess = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
  deviceQuery(device, out).hostAllocCapabilities = kAccess;
  out->deviceAllocCapabilities = kAccess;
}

void zeDeviceGetExternalMemoryProperties(ze_device_handle_t device,
                                         ze_device_external_memory_properties_t* out) {
  deviceQuery(device, out).memoryAllocationExportTypes = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF;
  out->memoryAllocationImportTypes =
      ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF | (profile().importsMemory() ? abi::kImportStandardAllocation : 0);
}

void zeDeviceGetStatus(ze_device_handle_t device) { lookup<Device>(device); }

// Rule T1.
void zeDeviceGetGlobalTimestamps(ze_device_handle_t device, uint64_t* host, uint64_t* ticks) {
  lookup<Device>(device);
  requirePointer(ticks, "the device timestamp");
  required(host, "the host timestamp") = hostNanoseconds();
  *ticks = deviceTicks(*host);
}

}  // namespace entry
}  // namespace

void bindDeviceEntries(EntryTable& table) {
  ZESIM_BIND(table, zeInit);
  ZESIM_BIND(table, zeInitDrivers);
  ZESIM_BIND(table, zeDriverGet);
  ZESIM_BIND(table, zeDriverGetApiVersion);
  ZESIM_BIND(table, zeDriverGetProperties);
  ZESIM_BIND(table, zeDriverGetIpcProperties);
  ZESIM_BIND(table, zeDriverGetExtensionProperties);
  ZESIM_BIND(table, zeDriverGetExtensionFunctionAddress);
  ZESIM_BIND(table, zeDeviceGet);
  ZESIM_BIND(table, zeDeviceGetSubDevices);
  ZESIM_BIND(table, zeDeviceGetProperties);
  ZESIM_BIND(table, zeDeviceGetComputeProperties);
  ZESIM_BIND(table, zeDeviceGetImageProperties);
  ZESIM_BIND(table, zeDevicePciGetPropertiesExt);
  ZESIM_BIND(table, zeDeviceGetP2PProperties);
  ZESIM_BIND(table, zeDeviceGetCommandQueueGroupProperties);
  ZESIM_BIND(table, zeDeviceGetMemoryProperties);
  ZESIM_BIND(table, zeDeviceGetMemoryAccessProperties);
  ZESIM_BIND(table, zeDeviceGetExternalMemoryProperties);
  ZESIM_BIND(table, zeDeviceGetStatus);
  ZESIM_BIND(table, zeDeviceGetGlobalTimestamps);
}

}  // namespace zesim::sim

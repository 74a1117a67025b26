// The entry points that describe the NPU.
#include "sim/core/system/pages.h"
#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/npu/entries/entries.h"

namespace zesim::sim {
namespace {

// Rule W8: no real answer is known, so these follow from the other properties. The clock rate stays 0, as
// coreClockRate does.
void describeTiles(abi::ze_device_npu_properties_ext_t& out) {
  const DeviceProfile& device = *profile().device;
  const auto tiles = static_cast<uint32_t>(device.clusters);
  const uint32_t productsPerTile = device.simdWidth / 2;
  out = {.pNext = out.pNext,
         .tileCount = tiles,
         .tileEnableMask = (1U << tiles) - 1,
         .totalShaveCount = 2 * tiles,
         .int8x8MacsPerTile = productsPerTile,
         .totalDpuMacs = productsPerTile * tiles,
         .numComputeEngines = 1,
         .numCopyEngines = 1,
         .timestampFreqHz = device.ticksPerSecond,
         .nnSramSizeBytes = static_cast<uint64_t>(device.tiling->budget) * tiles};
}

namespace entry {

void zeDriverGetIpcProperties(ze_driver_handle_t driver, ze_driver_ipc_properties_t* properties) {
  lookup<Driver>(driver);
  required(properties, "the properties").flags = ZE_IPC_PROPERTY_FLAG_MEMORY;
}

// An unknown chained struct is refused after the rest is filled (rule D7).
void zeDeviceGetProperties(ze_device_handle_t handle, ze_device_properties_t* properties) {
  lookup<Device>(handle);
  describeNpu(required(properties, "the properties"));
  walkChain(properties->pNext, [](Link link) {
    if (auto* version = link.as<abi::ze_device_ip_version_ext_t>()) {
      version->ipVersion = 0;
    } else if (auto* lists = link.as<abi::ze_mutable_command_list_exp_properties_t>()) {
      lists->mutableCommandListFlags = 0;
      lists->mutableCommandFlags = abi::kMutateGraphArgumentsDeprecated |
                                   (profile().has(Feature::MutableLists11) ? abi::kMutateGraphArguments : 0);
    } else if (auto* npu = link.as<abi::ze_device_npu_properties_ext_t>();
               npu != nullptr && profile().has(Feature::CompilerInfo)) {
      describeTiles(*npu);
    } else {
      link.refuseAsUnknown();
    }
  });
}

void zeDeviceGetComputeProperties(ze_device_handle_t device, ze_device_compute_properties_t* out) {
  deviceQuery(device, out);
}
void zeDeviceGetMemoryProperties(ze_device_handle_t device, uint32_t* count,
                                 ze_device_memory_properties_t* memories) {
  describeOnly(device, count, memories,
               [](ze_device_memory_properties_t& memory) { writeName(memory.name, "DDR"); });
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

}  // namespace entry
}  // namespace

// The stype picks the timer's unit (rule D8).
void describeNpu(ze_device_properties_t& properties) {
  const DeviceProfile& device = *profile().device;
  uint64_t resolution = properties.timerResolution;
  if (properties.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES)
    resolution = 1'000'000'000 / device.ticksPerSecond;
  if (properties.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2) resolution = device.ticksPerSecond;
  ze_device_properties_t& out = cleared(properties);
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
}

void bindDeviceEntries(EntryTable& table) {
  ZESIM_BIND(table, zeDriverGetIpcProperties);
  ZESIM_BIND(table, zeDeviceGetProperties);
  ZESIM_BIND(table, zeDeviceGetComputeProperties);
  ZESIM_BIND(table, zeDeviceGetMemoryProperties);
  ZESIM_BIND(table, zeDeviceGetMemoryAccessProperties);
  ZESIM_BIND(table, zeDeviceGetExternalMemoryProperties);
}

}  // namespace zesim::sim

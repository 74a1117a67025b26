// The entry points that describe the GPU.
#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/kernels/product.h"

namespace zesim::sim {
namespace {

namespace entry {

void zeDriverGetLastErrorDescription(ze_driver_handle_t driver, const char** text) {
  lookup<Driver>(driver);
  required(text, "the result") = lastRefusal.data();
}

void zeDeviceGetRootDevice(ze_device_handle_t device, ze_device_handle_t* root) {
  lookup<Device>(device);
  required(root, "the result") = nullptr;
}

void zeDeviceGetProperties(ze_device_handle_t device, ze_device_properties_t* properties) {
  describeGpu(deviceQuery(device, properties));
  walkChain(properties->pNext, [&](Link link) {
    if (auto* version = link.as<abi::ze_device_ip_version_ext_t>()) version->ipVersion = product().ipVersion;
    if (auto* engines = link.as<ze_eu_count_ext_t>(ZE_STRUCTURE_TYPE_EU_COUNT_EXT))
      engines->numTotalEUs =
          properties->numSlices * properties->numSubslicesPerSlice * properties->numEUsPerSubslice;
  });
}

void zeDeviceGetComputeProperties(ze_device_handle_t device, ze_device_compute_properties_t* properties) {
  ze_device_compute_properties_t& out = deviceQuery(device, properties);
  out.maxTotalGroupSize = out.maxGroupSizeX = out.maxGroupSizeY = out.maxGroupSizeZ = jit::kLargestGroup;
  out.maxGroupCountX = out.maxGroupCountY = out.maxGroupCountZ = UINT32_MAX;
  out.maxSharedLocalMemory = product().localBytes;
  for (uint32_t size = product().smallestSubGroup; size <= kLargestSubGroup; size *= 2)
    out.subGroupSizes[out.numSubGroupSizes++] = size;
}

void zeDeviceGetModuleProperties(ze_device_handle_t device, ze_device_module_properties_t* properties) {
  ze_device_module_properties_t& out = deviceQuery(device, properties);
  out.spirvVersionSupported = ZE_MAKE_VERSION(1, 6);
  out.flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS | ZE_DEVICE_MODULE_FLAG_DP4A;
  if (product().hasFp64) out.flags |= ZE_DEVICE_MODULE_FLAG_FP64;
  out.fp16flags = out.fp32flags = out.fp64flags =
      ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |
      ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO | ZE_DEVICE_FP_FLAG_ROUND_TO_INF | ZE_DEVICE_FP_FLAG_FMA |
      ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
  if (!product().hasFp64) out.fp64flags = 0;
  out.printfBufferSize = jit::kMostPrintedBytes;
  out.maxArgumentsSize = jit::kMostArgumentBytes;
  walkChain(out.pNext, [](Link link) {
    auto* atomics = link.as<ze_float_atomic_ext_properties_t>(ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
    if (atomics == nullptr) return;
    atomics->fp16Flags = 0;
    atomics->fp32Flags = atomics->fp64Flags =
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD |
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE |
        ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX;
    if (!product().hasFp64) atomics->fp64Flags = 0;
  });
}

void zeDeviceGetMemoryProperties(ze_device_handle_t device, uint32_t* count,
                                 ze_device_memory_properties_t* memories) {
  describeOnly(device, count, memories, [](ze_device_memory_properties_t& memory) {
    memory.totalSize = totalDeviceMemory();
    memory.maxClockRate = 1000;
    memory.maxBusWidth = 64;
    writeName(memory.name, "DDR");
  });
}

void zeDeviceGetCacheProperties(ze_device_handle_t device, uint32_t* count,
                                ze_device_cache_properties_t* caches) {
  describeOnly(device, count, caches,
               [](ze_device_cache_properties_t& cache) { cache.cacheSize = size_t{4} << 20U; });
}

void zeDeviceGetMemoryAccessProperties(ze_device_handle_t device, ze_device_memory_access_properties_t* out) {
  constexpr uint32_t kAccess = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
  deviceQuery(device, out).hostAllocCapabilities = kAccess;
  out->deviceAllocCapabilities = out->sharedSingleDeviceAllocCapabilities = kAccess;
}

void zeDeviceGetExternalMemoryProperties(ze_device_handle_t device,
                                         ze_device_external_memory_properties_t* out) {
  deviceQuery(device, out);
}

void zeDeviceCanAccessPeer(ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t* out) {
  lookup<Device>(device);
  lookup<Device>(peer);
  required(out, "the result") = 1;
}

// There is no fabric between devices.
void zeFabricVertexGetExp(ze_driver_handle_t driver, uint32_t* count,
                          ze_fabric_vertex_handle_t* /*vertices*/) {
  lookup<Driver>(driver);
  required(count, "the count") = 0;
}

}  // namespace entry
}  // namespace

void describeGpu(ze_device_properties_t& out) {
  const GpuProduct& gpu = product();
  const uint64_t rate = machine().personality.ticksPerSecond;
  out.type = ZE_DEVICE_TYPE_GPU;
  out.vendorId = 0x8086;
  out.deviceId = gpu.deviceId;
  out.flags = gpu.isIntegrated ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0;
  out.coreClockRate = 1000;
  out.maxMemAllocSize = std::min(totalDeviceMemory(), machine().personality.largestAllocation);
  out.maxHardwareContexts = 65536;
  out.numThreadsPerEU = kThreadsPerEngine;
  out.physicalEUSimdWidth = gpu.engineWidth;
  out.numEUsPerSubslice = gpu.enginesPerCore;
  out.numSubslicesPerSlice = gpu.coresPerSlice;
  out.numSlices = gpu.slices;
  out.timerResolution = out.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 ? rate : 1'000'000'000 / rate;
  out.timestampValidBits = out.kernelTimestampValidBits = 64;
  std::ranges::copy(machine().personality.uuid.id, out.uuid.id);
  writeName(out.name, fmt::format("zesim {}", gpu.title));
}

void bindDeviceEntries(EntryTable& table) {
  ZESIM_BIND(table, zeDriverGetLastErrorDescription);
  ZESIM_BIND(table, zeDeviceGetRootDevice);
  ZESIM_BIND(table, zeDeviceGetProperties);
  ZESIM_BIND(table, zeDeviceGetComputeProperties);
  ZESIM_BIND(table, zeDeviceGetModuleProperties);
  ZESIM_BIND(table, zeDeviceGetMemoryProperties);
  ZESIM_BIND(table, zeDeviceGetCacheProperties);
  ZESIM_BIND(table, zeDeviceGetMemoryAccessProperties);
  ZESIM_BIND(table, zeDeviceGetExternalMemoryProperties);
  ZESIM_BIND(table, zeDeviceCanAccessPeer);
  ZESIM_BIND(table, zeFabricVertexGetExp);
}

}  // namespace zesim::sim

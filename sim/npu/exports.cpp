#include "sim/driver/calls/role.h"
#include "sim/forward/front.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/entries/extensions.h"
#include "sim/npu/forward/graph_hooks.h"
#include "sim/npu/forward/shadow.h"
#include "sim/npu/graphs/graph_simulator.h"
#include "sim/npu/own_compiler/own_compiler.h"
#include "zesim/abi/zesim.h"

namespace zesim::sim {
namespace {

// Intel's driver reports the time of its build. This is 2026-01-01, plus the release, so that OpenVINO's
// cache, which it keys, tells releases apart.
uint32_t driverVersion(const Version& release) {
  return 1'767'225'600U + release.minor * 100U + release.patch;
}

// Intel's driver answers these with UNSUPPORTED_FEATURE (rule D14). The entry points that are neither bound
// nor listed here are null in Intel's driver too.
void stubOut(EntryTable& table) {
  ZESIM_STUB(table, zeDeviceGetModuleProperties);
  ZESIM_STUB(table, zeDeviceGetCacheProperties);
  ZESIM_STUB(table, zeDeviceCanAccessPeer);
  ZESIM_STUB(table, zeContextSystemBarrier);
  ZESIM_STUB(table, zeContextMakeImageResident);
  ZESIM_STUB(table, zeContextEvictImage);
  ZESIM_STUB(table, zeCommandListAppendMemoryRangesBarrier);
  ZESIM_STUB(table, zeCommandListAppendMemoryCopyFromContext);
  ZESIM_STUB(table, zeCommandListAppendImageCopy);
  ZESIM_STUB(table, zeCommandListAppendImageCopyRegion);
  ZESIM_STUB(table, zeCommandListAppendImageCopyToMemory);
  ZESIM_STUB(table, zeCommandListAppendImageCopyFromMemory);
  ZESIM_STUB(table, zeCommandListAppendMemoryPrefetch);
  ZESIM_STUB(table, zeCommandListAppendMemAdvise);
  ZESIM_STUB(table, zeCommandListAppendQueryKernelTimestamps);
  ZESIM_STUB(table, zeCommandListImmediateGetIndex);
  ZESIM_STUB(table, zeMemGetIpcHandle);
  ZESIM_STUB(table, zeMemOpenIpcHandle);
  ZESIM_STUB(table, zeMemCloseIpcHandle);
  ZESIM_STUB(table, zeEventPoolGetIpcHandle);
  ZESIM_STUB(table, zeEventPoolOpenIpcHandle);
  ZESIM_STUB(table, zeEventPoolCloseIpcHandle);
  ZESIM_STUB(table, zeEventQueryKernelTimestamp);
  ZESIM_STUB(table, zePhysicalMemCreate);
  ZESIM_STUB(table, zePhysicalMemDestroy);
  ZESIM_STUB(table, zeVirtualMemReserve);
  ZESIM_STUB(table, zeVirtualMemFree);
  ZESIM_STUB(table, zeVirtualMemQueryPageSize);
  ZESIM_STUB(table, zeVirtualMemMap);
  ZESIM_STUB(table, zeVirtualMemUnmap);
  ZESIM_STUB(table, zeVirtualMemSetAccessAttribute);
  ZESIM_STUB(table, zeVirtualMemGetAccessAttribute);
}

const EntryTable& driverEntries() {
  static const EntryTable table = [] {
    EntryTable entries;
    bindSharedEntries(entries);
    stubOut(entries);
    bindDeviceEntries(entries);
    bindMemoryEntries(entries);
    bindTransferEntries(entries);
    bindMutableListEntries(entries);
    bindCompilerEntries(entries);
    return entries;
  }();
  return table;
}

}  // namespace

const uint64_t kHandleTag = abi::kNpuHandleTag;

Personality makePersonality(const Settings& settings) {
  const Profile& npu = settings.profile;
  if (!isForwarding()) hideOwnCompiler();
  return {.isPresent = settings.hasNpu,
          .kind = "NPU",
          .backend = makeGraphSimulator(),
          .description = toString(npu),
          .initFlag = abi::kInitNpu,
          .api = npu.release->api,
          .uuid = abi::kNpuDriverUuid,
          .version = driverVersion(npu.release->version),
          .ticksPerSecond = npu.device->ticksPerSecond,
          .extensions = listExtensions(npu),
          .findExtension = findExtensionTable,
          .longestFillPattern = sizeof(uint32_t),
          // Seen on Meteor Lake (ggml-org/llama.cpp#29288), and assumed for the others.
          .mostQueues = 255,
          .hasInitDrivers = npu.has(Feature::InitDrivers),
          .hasImmediateLists = npu.has(Feature::ImmediateLists),
          .knowsDeviceSync = npu.has(Feature::DeviceSync),
          .hasNpuQuirks = true};
}

const Front& front() {
  static const Front own{ZE_DEVICE_TYPE_VPU, driverEntries(), watchNpuExtension,
                         makeGraphShadow,    nullptr,         fillMonitoringTable};
  return own;
}

}  // namespace zesim::sim

ZESIM_DEFINE_GETTERS

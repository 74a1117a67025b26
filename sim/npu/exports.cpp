#include "sim/npu/entries.h"

namespace zesim::sim {
namespace {

// Rule D14. The entry points that are neither bound nor listed here are null in Intel's driver too.
void stubOut(EntryTable& t) {
  const auto stub = [](auto&... slots) { (setUnsupported(slots), ...); };
  stub(t.zeDeviceGetModuleProperties, t.zeDeviceGetCacheProperties, t.zeDeviceCanAccessPeer);
  stub(t.zeContextSystemBarrier, t.zeContextMakeMemoryResident, t.zeContextEvictMemory,
       t.zeContextMakeImageResident, t.zeContextEvictImage);
  stub(t.zeCommandListAppendMemoryRangesBarrier, t.zeCommandListAppendMemoryCopyFromContext,
       t.zeCommandListAppendImageCopy, t.zeCommandListAppendImageCopyRegion,
       t.zeCommandListAppendImageCopyToMemory, t.zeCommandListAppendImageCopyFromMemory,
       t.zeCommandListAppendMemoryPrefetch, t.zeCommandListAppendMemAdvise,
       t.zeCommandListAppendQueryKernelTimestamps, t.zeCommandListImmediateGetIndex);
  stub(t.zeMemGetIpcHandle, t.zeMemOpenIpcHandle, t.zeMemCloseIpcHandle);
  stub(t.zeEventPoolGetIpcHandle, t.zeEventPoolOpenIpcHandle, t.zeEventPoolCloseIpcHandle,
       t.zeEventQueryKernelTimestamp);
  stub(t.zePhysicalMemCreate, t.zePhysicalMemDestroy, t.zeVirtualMemReserve, t.zeVirtualMemFree,
       t.zeVirtualMemQueryPageSize, t.zeVirtualMemMap, t.zeVirtualMemUnmap, t.zeVirtualMemSetAccessAttribute,
       t.zeVirtualMemGetAccessAttribute);
}

const EntryTable& driverEntries() {
  static const EntryTable table = [] {
    EntryTable entries;
    stubOut(entries);
    bindDeviceEntries(entries);
    bindContextEntries(entries);
    bindQueueEntries(entries);
    bindListEntries(entries);
    bindMutableListEntries(entries);
    bindEventEntries(entries);
    return entries;
  }();
  return table;
}

}  // namespace
}  // namespace zesim::sim

ZESIM_DEFINE_GETTERS

#include "sim/driver/scheduler.h"
#include "sim/npu/entries.h"

namespace zesim::sim {
namespace {

// Rule D14. The entry points that are neither bound nor listed here are null in Intel's driver too.
void stubOut(EntryTable& table) {
  ZESIM_STUB(table, zeDeviceGetModuleProperties);
  ZESIM_STUB(table, zeDeviceGetCacheProperties);
  ZESIM_STUB(table, zeDeviceCanAccessPeer);
  ZESIM_STUB(table, zeContextSystemBarrier);
  ZESIM_STUB(table, zeContextMakeMemoryResident);
  ZESIM_STUB(table, zeContextEvictMemory);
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

// This runs after the program's own exit handlers, which may yet wait for their jobs.
[[gnu::destructor]] void auditAtExit() {
  if (!Scheduler::isBusy()) auditAllHandles();
}

}  // namespace
}  // namespace zesim::sim

ZESIM_DEFINE_GETTERS

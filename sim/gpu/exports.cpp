#include "sim/core/settings/gpu_products.h"
#include "sim/driver/objects/driver.h"
#include "sim/forward/front.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/forward/kernel_hooks.h"
#include "sim/gpu/forward/shadow.h"
#include "sim/gpu/kernels/kernel_simulator.h"
#include "sim/gpu/memory/device_memory.h"
#include "zesim/abi/zesim.h"

namespace zesim::sim {

const uint64_t kHandleTag = abi::kGpuHandleTag;

Personality makePersonality(const Settings& settings) {
  const GpuProduct& gpu = *settings.gpu;
  return {.isPresent = settings.hasGpu,
          .kind = "GPU",
          .backend = makeKernelSimulator(),
          .description = std::string(gpu.title),
          .initFlag = abi::kInitGpu,
          .api = {1, 4},
          .uuid = {{'z', 'e', 's', 'i', 'm', '-', 'g', 'p', 'u'}},
          // 1.3.30000, with which SYCL uses queues and fences, and no extension that zesim lacks.
          .version = 0x0103'7530,
          .ticksPerSecond = 19'200'000,
          .extensions = {{ZE_MODULE_PROGRAM_EXP_NAME, {1, 0}},
                         {ZE_GLOBAL_OFFSET_EXP_NAME, {1, 0}},
                         {ZE_FLOAT_ATOMICS_EXT_NAME, {1, 0}},
                         {ZE_MEMORY_FREE_POLICIES_EXT_NAME, {1, 0}},
                         {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, {1, 0}},
                         {ZE_LINKONCE_ODR_EXT_NAME, {1, 0}},
                         {ZE_EU_COUNT_EXT_NAME, {1, 0}},
                         {"ZE_experimental_immediate_command_list_append", {1, 0}},
                         {abi::kCounterBasedPoolExtension, {1, 0}}},
          .findExtension =
              [](std::string_view name) {
                return name == abi::kSetArgumentView ? setArgumentViewEntry() : nullptr;
              },
          .memoryBytes = gpu.memoryBytes != 0 ? gpu.memoryBytes : UINT64_MAX,
          .largestAllocation = gpu.largestAllocation != 0 ? gpu.largestAllocation : UINT64_MAX,
          .hasCopyEngine = true,
          .watchDeviceMemory = watchDeviceMemory};
}

namespace {

const EntryTable& driverEntries() {
  static const EntryTable table = [] {
    EntryTable entries;
    bindSharedEntries(entries);
    bindDeviceEntries(entries);
    bindMemoryEntries(entries);
    bindTransferEntries(entries);
    bindModuleEntries(entries);
    bindKernelEntries(entries);
    bindLaunchEntries(entries);
    bindGpuQueueEntries(entries);
    bindVirtualMemoryEntries(entries);
    bindIpcEntries(entries);
    bindMissingEntries(entries);
    return entries;
  }();
  return table;
}

}  // namespace

const Front& front() {
  static const Front own{ZE_DEVICE_TYPE_GPU, driverEntries(), watchKernelExtension,
                         makeKernelShadow,   hookKernels,     fillOtherGpuTable};
  return own;
}

}  // namespace zesim::sim

ZESIM_DEFINE_GETTERS

// The entry points for contexts and memory.
#include <bit>

#include "sim/core/system/pages.h"
#include "sim/driver/calls/entry_table.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/context.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/shared_buffers.h"

namespace zesim::sim {
namespace {

void requireDmaBuf(ze_external_memory_type_flags_t flags) {
  refuseUnless(flags == ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF, ZE_RESULT_ERROR_INVALID_ENUMERATION,
               "External memory must be of type DMA_BUF alone, not {:#x}.", flags);
}

bool asksForRelaxedLimits(const void* chain) {
  bool asks = false;
  walkChain(chain, [&](Link link) {
    for (const uint32_t type : abi::kRelaxedLimits) {
      const auto* limits = link.as<ze_relaxed_allocation_limits_exp_desc_t>(type);
      asks |= limits != nullptr && (limits->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE) != 0;
    }
  });
  return asks;
}

namespace entry {

void zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t* descriptor,
                     ze_context_handle_t* out) {
  lookup<Driver>(driver);
  checkChain(required(descriptor, "the descriptor").pNext);
  checkFlags("context", descriptor->flags, ZE_CONTEXT_FLAG_TBD);
  requirePointer(out, "the result");
  *out = publish(std::make_shared<Context>(), nullptr);
}

void zeContextDestroy(ze_context_handle_t context) { destroy<Context>(context); }
void zeContextGetStatus(ze_context_handle_t context) { lookup<Context>(context); }

void zeMemAllocHost(ze_context_handle_t handle, const ze_host_mem_alloc_desc_t* descriptor, size_t size,
                    size_t alignment, void** out) {
  const auto context = lookup<Context>(handle);
  checkFlags("host allocation", required(descriptor, "the descriptor").flags, abi::kHostMemoryHints);
  allocateMemory(*context, descriptor->pNext, size, alignment, ZE_MEMORY_TYPE_HOST, out);
}

void zeMemAllocDevice(ze_context_handle_t handle, const ze_device_mem_alloc_desc_t* descriptor, size_t size,
                      size_t alignment, ze_device_handle_t /*ignored*/, void** out) {
  const auto context = lookup<Context>(handle);
  checkFlags("device allocation", required(descriptor, "the descriptor").flags, abi::kDeviceMemoryHints);
  allocateMemory(*context, descriptor->pNext, size, alignment, ZE_MEMORY_TYPE_DEVICE, out);
}

void zeMemAllocShared(ze_context_handle_t handle, const ze_device_mem_alloc_desc_t* onDevice,
                      const ze_host_mem_alloc_desc_t* onHost, size_t size, size_t alignment,
                      ze_device_handle_t /*ignored*/, void** out) {
  const auto context = lookup<Context>(handle);
  checkFlags("host descriptor", required(onHost, "the host descriptor").flags, abi::kHostMemoryHints);
  checkFlags("device descriptor", required(onDevice, "the device descriptor").flags, abi::kDeviceMemoryHints);
  checkChain(onHost->pNext);
  allocateMemory(*context, onDevice->pNext, size, alignment, ZE_MEMORY_TYPE_SHARED, out);
}

void zeMemFree(ze_context_handle_t context, void* address) {
  lookup<Context>(context)->free(address, FreePolicy::Plain);
}

}  // namespace entry
}  // namespace

// The size must be above 0. The NPU checks the alignment, and then gives a page's (rules M1 and M2).
void allocateMemory(Context& context, const void* chain, size_t size, size_t alignment, ze_memory_type_t type,
                    void** out) {
  requirePointer(out, "the result");
  checkChain(chain);
  // Only the first struct of the chain counts (rule M9).
  const auto* exported =
      Link(chain).as<ze_external_memory_export_desc_t>(ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC);
  const auto* imported =
      Link(chain).as<ze_external_memory_import_fd_t>(ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD);
  if (exported != nullptr) requireDmaBuf(exported->flags);
  if (imported != nullptr) {
    requireDmaBuf(imported->flags);
    *out = importBuffer(context, imported->fd, type);
    return;
  }
  refuseUnless(size > 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "The size is 0.");
  const uint64_t largest = machine().personality.largestAllocation;
  refuseUnless(size <= largest || asksForRelaxedLimits(chain), ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
               "{} bytes are more than the device's largest allocation, of {}. For more, chain a "
               "ze_relaxed_allocation_limits_exp_desc_t.",
               size, largest);
  refuseUnless(alignment == 0 || std::has_single_bit(alignment), ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
               "The alignment {} is not a power of two.", alignment);
  const size_t aligned = machine().personality.hasNpuQuirks ? 0 : std::max(alignment, kPageSize);
  *out =
      exported != nullptr ? allocateExportable(context, size, type) : context.allocate(size, aligned, type);
  if (const auto watch = machine().personality.watchDeviceMemory;
      watch != nullptr && type == ZE_MEMORY_TYPE_DEVICE && exported == nullptr)
    watch(context.find(*out));
}

void bindContextEntries(EntryTable& table) {
  ZESIM_BIND(table, zeContextCreate);
  ZESIM_BIND(table, zeContextDestroy);
  ZESIM_BIND(table, zeContextGetStatus);
  ZESIM_BIND(table, zeMemAllocHost);
  ZESIM_BIND(table, zeMemAllocDevice);
  ZESIM_BIND(table, zeMemAllocShared);
  ZESIM_BIND(table, zeMemFree);
}

}  // namespace zesim::sim

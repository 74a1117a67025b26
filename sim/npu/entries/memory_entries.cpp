// Where the NPU's memory differs from what the specification says.
#include <bit>

#include "sim/core/system/pages.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/context.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/shared_buffers.h"
#include "sim/npu/entries/entries.h"

namespace zesim::sim {
namespace {

// The call's own size and alignment are ignored (rule M10).
void import(Context& context, const abi::ze_external_memmap_sysmem_ext_desc_t& memory, bool isReadOnly,
            void** out) {
  requirePointer(out, "the result");
  requirePointer(memory.pSystemMemory, "the memory to import");
  refuseUnless(memory.size > 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "The size to import is 0.");
  refuseUnless(profile().importsMemory(), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
               "{} cannot import system memory.", toString(profile()));
  context.import(memory.pSystemMemory, memory.size, isReadOnly);
  *out = memory.pSystemMemory;
}

// Rule W7. All memory is always resident here.
ze_result_t setResidency(ze_context_handle_t handle, ze_device_handle_t device, const void* address,
                         size_t size) {
  if (!profile().has(Feature::Residency)) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  const auto context = lookup<Context>(handle);
  lookup<Device>(device);
  requirePointer(address, "the memory");
  refuseUnless(size > 0, ZE_RESULT_ERROR_INVALID_ARGUMENT, "The size is 0.");
  refuseUnless(context->find(address) != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The pointer is not live memory of this context.");
  return ZE_RESULT_SUCCESS;
}

namespace entry {

void zeMemAllocHost(ze_context_handle_t handle, const ze_host_mem_alloc_desc_t* descriptor, size_t size,
                    size_t alignment, void** out) {
  const auto context = lookup<Context>(handle);
  const void* chain = required(descriptor, "the descriptor").pNext;
  // A release that does not know the struct makes a plain allocation.
  const auto* memory = Link(chain).as<abi::ze_external_memmap_sysmem_ext_desc_t>();
  // The write-combined flag makes an import read-only (rule M12).
  if (memory != nullptr && profile().has(Feature::MemoryImport))
    return import(*context, *memory, (descriptor->flags & ZE_HOST_MEM_ALLOC_FLAG_BIAS_WRITE_COMBINED) != 0,
                  out);
  allocateMemory(*context, chain, size, alignment, ZE_MEMORY_TYPE_HOST, out);
}

// Unknown memory gives NOT_AVAILABLE (rule M6). Asking about it is how programs probe, so it is no finding.
ze_result_t zeMemGetAllocProperties(ze_context_handle_t context, const void* address,
                                    ze_memory_allocation_properties_t* properties,
                                    ze_device_handle_t* /*never written*/) {
  const auto allocation = lookup<Context>(context)->find(address);
  requirePointer(address, "the memory");
  requirePointer(properties, "the properties");
  if (!allocation) return ZE_RESULT_ERROR_NOT_AVAILABLE;
  properties->type = allocation->type;
  properties->id = allocation->id;
  properties->pageSize = kPageSize;
  auto* shared =
      Link(properties->pNext).as<ze_external_memory_export_fd_t>(ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD);
  if (shared != nullptr && shared->flags == ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF)
    shared->fd = exportBuffer(*allocation);
  return ZE_RESULT_SUCCESS;
}

// Rule M7: the base is the device's address, which the host cannot use.
ze_result_t zeMemGetAddressRange(ze_context_handle_t context, const void* address, void** base,
                                 size_t* size) {
  const auto allocation = lookup<Context>(context)->find(address);
  requirePointer(address, "the memory");
  if (!allocation) return ZE_RESULT_ERROR_NOT_AVAILABLE;
  if (base != nullptr) *base = std::bit_cast<void*>(allocation->deviceAddress);
  if (size != nullptr) *size = allocation->size;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextMakeMemoryResident(ze_context_handle_t context, ze_device_handle_t device, void* address,
                                        size_t size) {
  return setResidency(context, device, address, size);
}
ze_result_t zeContextEvictMemory(ze_context_handle_t context, ze_device_handle_t device, void* address,
                                 size_t size) {
  return setResidency(context, device, address, size);
}

}  // namespace entry
}  // namespace

void bindMemoryEntries(EntryTable& table) {
  ZESIM_BIND(table, zeMemAllocHost);
  ZESIM_BIND(table, zeMemGetAllocProperties);
  ZESIM_BIND(table, zeMemGetAddressRange);
  ZESIM_BIND(table, zeContextMakeMemoryResident);
  ZESIM_BIND(table, zeContextEvictMemory);
}

}  // namespace zesim::sim

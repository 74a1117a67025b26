// The entry points for contexts and memory.
#include <bit>

#include "sim/core/findings.h"
#include "sim/core/pages.h"
#include "sim/driver/chain.h"
#include "sim/driver/context.h"
#include "sim/driver/driver.h"
#include "sim/driver/entry_table.h"
#include "sim/driver/scheduler.h"

namespace zesim::sim {
namespace {

// Rule M9, as on a kernel that cannot share buffers. Both structs start with their flags.
void refuseFileDescriptors(const void* chain) {
  const auto* shared =
      Link(chain).as<ze_external_memory_export_desc_t>(ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC);
  if (shared == nullptr)
    shared = Link(chain).as<ze_external_memory_export_desc_t>(ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD);
  if (shared == nullptr) return;
  refuseUnless(shared->flags == ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF, ZE_RESULT_ERROR_INVALID_ENUMERATION,
               "External memory must be of type DMA_BUF alone, not {:#x}.", shared->flags);
  refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
         "The simulated kernel does not share memory through file descriptors.");
}

// Rules M1 and M2.
void allocate(Context& context, const void* chain, size_t size, size_t alignment, ze_memory_type_t type,
              void** out) {
  requirePointer(out, "the result");
  refuseFileDescriptors(chain);
  refuseUnless(size > 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "The size is 0.");
  refuseUnless(alignment == 0 || std::has_single_bit(alignment), ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
               "The alignment {} is not a power of two.", alignment);
  *out = context.allocate(size, type);
}

// Rule M10.
void import(Context& context, const abi::ze_external_memmap_sysmem_ext_desc_t& memory, void** out) {
  requirePointer(out, "the result");
  requirePointer(memory.pSystemMemory, "the memory to import");
  refuseUnless(memory.size > 0, ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "The size to import is 0.");
  refuseUnless(profile().importsMemory(), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
               "{} cannot import system memory.", toString(profile()));
  context.import(memory.pSystemMemory, memory.size);
  *out = memory.pSystemMemory;
}

namespace entry {

void zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t* descriptor,
                     ze_context_handle_t* out) {
  lookup<Driver>(driver);
  requirePointer(descriptor, "the descriptor");
  requirePointer(out, "the result");
  *out = publish(std::make_shared<Context>(), nullptr);
}

void zeContextDestroy(ze_context_handle_t context) { destroy<Context>(context); }
void zeContextGetStatus(ze_context_handle_t context) { lookup<Context>(context); }

void zeMemAllocHost(ze_context_handle_t handle, const ze_host_mem_alloc_desc_t* descriptor, size_t size,
                    size_t alignment, void** out) {
  const auto context = lookup<Context>(handle);
  const void* chain = required(descriptor, "the descriptor").pNext;
  // A release that does not know the struct makes a plain allocation.
  const auto* memory = Link(chain).as<abi::ze_external_memmap_sysmem_ext_desc_t>();
  if (memory != nullptr && profile().has(Feature::MemoryImport)) return import(*context, *memory, out);
  allocate(*context, chain, size, alignment, ZE_MEMORY_TYPE_HOST, out);
}

void zeMemAllocDevice(ze_context_handle_t handle, const ze_device_mem_alloc_desc_t* descriptor, size_t size,
                      size_t alignment, ze_device_handle_t /*ignored, rule M8*/, void** out) {
  const auto context = lookup<Context>(handle);
  allocate(*context, required(descriptor, "the descriptor").pNext, size, alignment, ZE_MEMORY_TYPE_DEVICE,
           out);
}

void zeMemAllocShared(ze_context_handle_t handle, const ze_device_mem_alloc_desc_t* onDevice,
                      const ze_host_mem_alloc_desc_t* onHost, size_t size, size_t alignment,
                      ze_device_handle_t /*ignored*/, void** out) {
  const auto context = lookup<Context>(handle);
  requirePointer(onHost, "the host descriptor");
  allocate(*context, required(onDevice, "the device descriptor").pNext, size, alignment,
           ZE_MEMORY_TYPE_SHARED, out);
}

void zeMemFree(ze_context_handle_t context, void* address) {
  const auto allocation = lookup<Context>(context)->free(address);
  if (allocation.use_count() == 1 || !Scheduler().willUse(*allocation)) return;
  report(Rule::FreedBeforeWait,
         "zeMemFree freed a {}-byte allocation that a submitted job uses. Wait for the job first.",
         allocation->size);
}

// Rule M6. Asking about unknown memory is how programs probe, so it is no finding.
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

}  // namespace entry
}  // namespace

void bindContextEntries(EntryTable& table) {
  ZESIM_BIND(table, zeContextCreate);
  ZESIM_BIND(table, zeContextDestroy);
  ZESIM_BIND(table, zeContextGetStatus);
  ZESIM_BIND(table, zeMemAllocHost);
  ZESIM_BIND(table, zeMemAllocDevice);
  ZESIM_BIND(table, zeMemAllocShared);
  ZESIM_BIND(table, zeMemFree);
  ZESIM_BIND(table, zeMemGetAllocProperties);
  ZESIM_BIND(table, zeMemGetAddressRange);
}

}  // namespace zesim::sim

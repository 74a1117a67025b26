// Where the GPU's contexts and memory differ from the NPU's. These follow the specification.
#include "sim/core/system/pages.h"
#include "sim/driver/context.h"
#include "sim/driver/driver.h"
#include "sim/gpu/entries.h"

namespace zesim::sim {
namespace {
namespace entry {

void zeContextCreateEx(ze_driver_handle_t driver, const ze_context_desc_t* descriptor, uint32_t /*count*/,
                       ze_device_handle_t* /*there is only one*/, ze_context_handle_t* out) {
  lookup<Driver>(driver);
  requirePointer(descriptor, "the descriptor");
  required(out, "the result") = publish(std::make_shared<Context>(), nullptr);
}

// All memory is always resident.
void zeContextMakeMemoryResident(ze_context_handle_t context, ze_device_handle_t device, void* address,
                                 size_t /*size*/) {
  lookup<Context>(context);
  lookup<Device>(device);
  requirePointer(address, "the memory");
}
constexpr auto& zeContextEvictMemory = zeContextMakeMemoryResident;

void zeMemGetAllocProperties(ze_context_handle_t context, const void* address,
                             ze_memory_allocation_properties_t* properties, ze_device_handle_t* device) {
  const auto allocation = lookup<Context>(context)->find(address);
  ze_memory_allocation_properties_t& out = cleared(required(properties, "the properties"));
  if (device != nullptr)
    *device = allocation && allocation->type != ZE_MEMORY_TYPE_HOST ? machine().device : nullptr;
  if (!allocation) return;
  out.type = allocation->type;
  out.id = allocation->id;
  out.pageSize = kPageSize;
}

// Asking about unknown memory is how programs probe, so it is no finding.
ze_result_t zeMemGetAddressRange(ze_context_handle_t context, const void* address, void** base,
                                 size_t* size) {
  const auto allocation = lookup<Context>(context)->find(address);
  if (!allocation) return ZE_RESULT_ERROR_UNKNOWN;
  if (base != nullptr) *base = allocation->base;
  if (size != nullptr) *size = allocation->size;
  return ZE_RESULT_SUCCESS;
}

}  // namespace entry
}  // namespace

void bindMemoryEntries(EntryTable& table) {
  ZESIM_BIND(table, zeContextCreateEx);
  ZESIM_BIND(table, zeContextMakeMemoryResident);
  ZESIM_BIND(table, zeContextEvictMemory);
  ZESIM_BIND(table, zeMemGetAllocProperties);
  ZESIM_BIND(table, zeMemGetAddressRange);
}

}  // namespace zesim::sim

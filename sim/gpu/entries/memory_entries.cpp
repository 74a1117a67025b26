// Where the GPU's contexts and memory differ from the NPU's. These follow the specification.
#include "sim/core/system/pages.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/context.h"
#include "sim/driver/objects/driver.h"
#include "sim/gpu/entries/entries.h"

namespace zesim::sim {
namespace {

void setResidency(ze_context_handle_t handle, ze_device_handle_t device, void* address, bool isResident) {
  const auto context = lookup<Context>(handle);
  lookup<Device>(device);
  requirePointer(address, "the memory");
  context->setResidency(address, isResident);
}

namespace entry {

void zeContextCreateEx(ze_driver_handle_t driver, const ze_context_desc_t* descriptor, uint32_t /*count*/,
                       ze_device_handle_t* /*there is only one*/, ze_context_handle_t* out) {
  lookup<Driver>(driver);
  checkChain(required(descriptor, "the descriptor").pNext);
  checkFlags("context", descriptor->flags, ZE_CONTEXT_FLAG_TBD);
  required(out, "the result") = publish(std::make_shared<Context>(), nullptr);
}

void zeContextMakeMemoryResident(ze_context_handle_t context, ze_device_handle_t device, void* address,
                                 size_t /*size*/) {
  setResidency(context, device, address, true);
}
void zeContextEvictMemory(ze_context_handle_t context, ze_device_handle_t device, void* address,
                          size_t /*size*/) {
  setResidency(context, device, address, false);
}

// Every job sees all that earlier ones wrote.
void zeContextSystemBarrier(ze_context_handle_t context, ze_device_handle_t device) {
  lookup<Context>(context);
  lookup<Device>(device);
}

// With no policy, it is a plain free.
void zeMemFreeExt(ze_context_handle_t handle, const ze_memory_free_ext_desc_t* descriptor, void* address) {
  constexpr uint32_t kBlocking = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE;
  constexpr uint32_t kDeferred = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE;
  const auto context = lookup<Context>(handle);
  const uint32_t policy = required(descriptor, "the descriptor").freePolicy;
  checkChain(descriptor->pNext);
  checkFlags("free", policy, kBlocking | kDeferred);
  context->free(address, (policy & kBlocking) != 0 ? FreePolicy::Blocking
                         : policy != 0             ? FreePolicy::Deferred
                                                   : FreePolicy::Plain);
}

void zeDriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t* properties) {
  describeDriver(driver, properties);
  walkChain(properties->pNext, [](Link link) {
    if (auto* frees = link.as<ze_driver_memory_free_ext_properties_t>(
            ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES))
      frees->freePolicies = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE |
                            ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE;
  });
}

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
  ZESIM_BIND(table, zeContextSystemBarrier);
  ZESIM_BIND(table, zeMemFreeExt);
  ZESIM_BIND(table, zeDriverGetProperties);
  ZESIM_BIND(table, zeMemGetAllocProperties);
  ZESIM_BIND(table, zeMemGetAddressRange);
}

}  // namespace zesim::sim

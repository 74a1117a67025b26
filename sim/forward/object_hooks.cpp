// Gives each object and allocation of the real driver a mirror. Of a descriptor, only what bears on order is
// taken, since the driver may know groups, flags and structs that the simulator would refuse.
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/event.h"
#include "sim/forward/hooks.h"
#include "zesim/abi/npu.h"

namespace zesim::sim {
namespace {

template <typename Struct>
const Struct* findInChain(const void* chain) {
  const Struct* found = nullptr;
  walkChain(chain, [&](Link link) { found = found != nullptr ? found : link.as<Struct>(); });
  return found;
}

void adoptNewContext(ze_driver_handle_t driver, ze_context_handle_t handle) {
  // From this version on, the core API makes events outside a pool.
  ze_api_version_t api{};
  if (!machine().personality.hasNpuQuirks &&
      real().zeDriverGetApiVersion(driver, &api) == ZE_RESULT_SUCCESS &&
      static_cast<uint32_t>(api) >= Version{1, 15}.packed())
    expectUnknownEvents();
  adoptContext(handle);
}

std::shared_ptr<Context> contextOn(ze_context_handle_t handle, ze_device_handle_t device) {
  auto context = lookup<Context>(handle);
  context->real.device = device;
  return context;
}

ze_command_queue_desc_t plain(const ze_command_queue_desc_t& given) {
  const auto* npu = findInChain<abi::ze_command_queue_desc_npu_ext_2_t>(given.pNext);
  const bool isInOrder = (given.flags & abi::kQueueInOrder) != 0 ||
                         (npu != nullptr && (npu->options & abi::kQueueDeviceSync) != 0);
  return {.flags = isInOrder ? abi::kQueueInOrder : 0, .mode = given.mode};
}

// Memory that zesim did not see allocated, or that the driver maps by itself, may lie where freed memory did.
void expectUnseenMemory(ze_context_handle_t context, ByteRange within) {
  process().memory.forgetFreed(within);
  lookup<Context>(context)->real.hasUnseenMemory = true;
}

namespace hook {

ze_result_t zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t* descriptor,
                            ze_context_handle_t* out) {
  return create<&EntryTable::zeContextCreate>([&] { adoptNewContext(driver, *out); }, driver, descriptor,
                                              out);
}

ze_result_t zeContextCreateEx(ze_driver_handle_t driver, const ze_context_desc_t* descriptor, uint32_t count,
                              ze_device_handle_t* devices, ze_context_handle_t* out) {
  return create<&EntryTable::zeContextCreateEx>([&] { adoptNewContext(driver, *out); }, driver, descriptor,
                                                count, devices, out);
}

ze_result_t zeCommandQueueCreate(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_command_queue_desc_t* descriptor, ze_command_queue_handle_t* out) {
  const auto remember = [&] {
    const auto queue = std::make_shared<Queue>(contextOn(context, device), plain(*descriptor));
    queue->realHandle = *out;
    adopt(*out, queue, ownerIn(context));
  };
  return create<&EntryTable::zeCommandQueueCreate>(remember, context, device, descriptor, out);
}

ze_result_t zeCommandListCreate(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_list_desc_t* descriptor, ze_command_list_handle_t* out) {
  const auto remember = [&] {
    const bool isInOrder = (descriptor->flags & abi::kListInOrder) != 0;
    adopt(*out, std::make_shared<List>(contextOn(context, device), 0, true, isInOrder), ownerIn(context));
  };
  return create<&EntryTable::zeCommandListCreate>(remember, context, device, descriptor, out);
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t* descriptor,
                                         ze_command_list_handle_t* out) {
  const auto remember = [&] {
    adopt(*out, std::make_shared<List>(contextOn(context, device), plain(*descriptor)), ownerIn(context));
  };
  return create<&EntryTable::zeCommandListCreateImmediate>(remember, context, device, descriptor, out);
}

ze_result_t zeFenceCreate(ze_command_queue_handle_t queue, const ze_fence_desc_t* descriptor,
                          ze_fence_handle_t* out) {
  const auto remember = [&] {
    const bool isSignalled = (descriptor->flags & ZE_FENCE_FLAG_SIGNALED) != 0;
    adopt(*out, std::make_shared<Fence>(lookup<Queue>(queue), isSignalled), ownerIn(queue));
  };
  return create<&EntryTable::zeFenceCreate>(remember, queue, descriptor, out);
}

ze_result_t zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t* descriptor,
                              uint32_t count, ze_device_handle_t* devices, ze_event_pool_handle_t* out) {
  const auto remember = [&] {
    bool hasCounters = findInChain<abi::ze_event_pool_counter_based_exp_desc_t>(descriptor->pNext) != nullptr;
    if (hasCounters && machine().personality.hasNpuQuirks) {
      reportCounterBasedPoolIgnored(currentCall);
      hasCounters = false;
    }
    adopt(*out, std::make_shared<EventPool>(descriptor->count, hasCounters), ownerIn(context));
  };
  return create<&EntryTable::zeEventPoolCreate>(remember, context, descriptor, count, devices, out);
}

ze_result_t zeEventPoolOpenIpcHandle(ze_context_handle_t context, ze_ipc_event_pool_handle_t shared,
                                     ze_event_pool_handle_t* out) {
  return create<&EntryTable::zeEventPoolOpenIpcHandle>([] {}, context, shared, out);
}

ze_result_t zeEventCreate(ze_event_pool_handle_t handle, const ze_event_desc_t* descriptor,
                          ze_event_handle_t* out) {
  const auto remember = [&] {
    const auto pool = findMirror<EventPool>(handle);
    adoptEvent(*out, pool && pool->isCounterBased, handle);
  };
  return create<&EntryTable::zeEventCreate>(remember, handle, descriptor, out);
}

ze_result_t zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t* descriptor,
                           size_t size, size_t alignment, void** out) {
  const auto remember = [&] {
    const auto* own = findInChain<abi::ze_external_memmap_sysmem_ext_desc_t>(descriptor->pNext);
    // A driver that does not know the struct makes a plain allocation.
    if (own == nullptr || own->pSystemMemory != *out)
      return lookup<Context>(context)->adopt(*out, size, ZE_MEMORY_TYPE_HOST);
    const bool isWriteCombined = (descriptor->flags & ZE_HOST_MEM_ALLOC_FLAG_BIAS_WRITE_COMBINED) != 0;
    lookup<Context>(context)->import(*out, own->size, isWriteCombined && machine().personality.hasNpuQuirks);
  };
  return create<&EntryTable::zeMemAllocHost>(remember, context, descriptor, size, alignment, out);
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t* descriptor,
                             size_t size, size_t alignment, ze_device_handle_t device, void** out) {
  const auto remember = [&] { lookup<Context>(context)->adopt(*out, size, ZE_MEMORY_TYPE_DEVICE); };
  return create<&EntryTable::zeMemAllocDevice>(remember, context, descriptor, size, alignment, device, out);
}

ze_result_t zeMemAllocShared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t* onDevice,
                             const ze_host_mem_alloc_desc_t* onHost, size_t size, size_t alignment,
                             ze_device_handle_t device, void** out) {
  const auto remember = [&] { lookup<Context>(context)->adopt(*out, size, ZE_MEMORY_TYPE_SHARED); };
  return create<&EntryTable::zeMemAllocShared>(remember, context, onDevice, onHost, size, alignment, device,
                                               out);
}

ze_result_t zeMemOpenIpcHandle(ze_context_handle_t context, ze_device_handle_t device,
                               ze_ipc_mem_handle_t shared, ze_ipc_memory_flags_t flags, void** out) {
  const auto remember = [&] { expectUnseenMemory(context, {0, UINTPTR_MAX}); };
  return create<&EntryTable::zeMemOpenIpcHandle>(remember, context, device, shared, flags, out);
}

ze_result_t zeVirtualMemReserve(ze_context_handle_t context, const void* start, size_t size, void** out) {
  const auto remember = [&] { expectUnseenMemory(context, ByteRange::of(*out, size)); };
  return create<&EntryTable::zeVirtualMemReserve>(remember, context, start, size, out);
}

// Once the driver has the memory back it may hand out the address again, and its users have then ended. So
// a deferred free counts as a blocking one.
ze_result_t zeMemFreeExt(ze_context_handle_t context, const ze_memory_free_ext_desc_t* descriptor,
                         void* address) {
  refuseIfStale(context, Context::kKind);
  const Mirrored mirrored = mirror([&] {
    const bool hasPolicy = required(descriptor, "the descriptor").freePolicy != 0;
    lookup<Context>(context)->free(address, hasPolicy ? FreePolicy::Blocking : FreePolicy::Plain);
    return ZE_RESULT_SUCCESS;
  });
  const ze_result_t result = real().zeMemFreeExt(context, descriptor, address);
  reportDisagreement(mirrored, result);
  return result;
}

}  // namespace hook
}  // namespace

void hookObjects(EntryTable& table) {
  ZESIM_HOOK(table, zeContextCreate);
  ZESIM_HOOK(table, zeContextCreateEx);
  ZESIM_HOOK(table, zeCommandQueueCreate);
  ZESIM_HOOK(table, zeCommandListCreate);
  ZESIM_HOOK(table, zeCommandListCreateImmediate);
  ZESIM_HOOK(table, zeFenceCreate);
  ZESIM_HOOK(table, zeEventPoolCreate);
  ZESIM_HOOK(table, zeEventPoolOpenIpcHandle);
  ZESIM_HOOK(table, zeEventCreate);
  ZESIM_HOOK_DESTROY(table, zeContextDestroy, Context);
  ZESIM_HOOK_DESTROY(table, zeCommandQueueDestroy, Queue);
  ZESIM_HOOK_DESTROY(table, zeCommandListDestroy, List);
  ZESIM_HOOK_DESTROY(table, zeFenceDestroy, Fence);
  ZESIM_HOOK_DESTROY(table, zeEventPoolDestroy, EventPool);
  ZESIM_HOOK_DESTROY(table, zeEventDestroy, Event);
  ZESIM_HOOK(table, zeMemAllocHost);
  ZESIM_HOOK(table, zeMemAllocDevice);
  ZESIM_HOOK(table, zeMemAllocShared);
  ZESIM_HOOK(table, zeMemOpenIpcHandle);
  ZESIM_HOOK(table, zeVirtualMemReserve);
  ZESIM_HOOK_AS(table, zeMemFree, mirrorFirst);
  ZESIM_HOOK(table, zeMemFreeExt);
}

}  // namespace zesim::sim

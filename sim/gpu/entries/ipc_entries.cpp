// Memory and events that processes of one machine share.
#include "sim/core/tensor/written_bits.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/event.h"
#include "sim/driver/objects/shared_buffers.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/memory/device_memory.h"

namespace zesim::sim {
namespace {
namespace entry {

void zeDriverGetIpcProperties(ze_driver_handle_t driver, ze_driver_ipc_properties_t* out) {
  lookup<Driver>(driver);
  required(out, "the properties").flags = ZE_IPC_PROPERTY_FLAG_MEMORY | ZE_IPC_PROPERTY_FLAG_EVENT_POOL;
}

// It names the whole allocation.
void zeMemGetIpcHandle(ze_context_handle_t context, const void* address, ze_ipc_mem_handle_t* out) {
  const auto allocation = lookup<Context>(context)->find(address);
  requirePointer(out, "the result");
  if (!allocation) refuseIfFreed(address, 1, ZE_RESULT_ERROR_INVALID_ARGUMENT, "The pointer");
  refuseUnless(allocation && allocation->type != ZE_MEMORY_TYPE_SHARED && !allocation->isMapping,
               ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The pointer is not in a device or host allocation of this context.");
  const auto open = openDeviceMemory();
  // What another process writes cannot be followed.
  if (allocation->writtenBits) allocation->writtenBits->markWritten(allocation->range());
  IpcHandle::write(out->data, IpcHandle::Kind::Memory, *shareInPlace(*allocation), allocation->size,
                   allocation->type);
}

void zeMemOpenIpcHandle(ze_context_handle_t context, ze_device_handle_t device, ze_ipc_mem_handle_t given,
                        ze_ipc_memory_flags_t flags, void** out) {
  const auto owner = lookup<Context>(context);
  lookup<Device>(device);
  requirePointer(out, "the result");
  checkFlags("IPC memory", flags, ZE_IPC_MEMORY_FLAG_BIAS_CACHED | ZE_IPC_MEMORY_FLAG_BIAS_UNCACHED);
  const IpcHandle handle = IpcHandle::read(given.data, IpcHandle::Kind::Memory);
  *out = mapBuffer(*owner, handle.open(), handle.size,
                   handle.memoryType == ZE_MEMORY_TYPE_HOST ? ZE_MEMORY_TYPE_HOST : ZE_MEMORY_TYPE_DEVICE);
}

void zeMemCloseIpcHandle(ze_context_handle_t context, const void* address) {
  lookup<Context>(context)->free(address, FreePolicy::Plain);
}

// A handle holds nothing of its own, so these two have nothing to give back.
void zeMemPutIpcHandle(ze_context_handle_t context, ze_ipc_mem_handle_t handle) {
  lookup<Context>(context);
  IpcHandle::read(handle.data, IpcHandle::Kind::Memory);
}
void zeEventPoolPutIpcHandle(ze_context_handle_t context, ze_ipc_event_pool_handle_t handle) {
  lookup<Context>(context);
  IpcHandle::read(handle.data, IpcHandle::Kind::Events);
}

void zeEventPoolGetIpcHandle(ze_event_pool_handle_t handle, ze_ipc_event_pool_handle_t* out) {
  const auto pool = lookup<EventPool>(handle);
  refuseUnless(pool->sharing != nullptr, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
               "The pool was not made with ZE_EVENT_POOL_FLAG_IPC, or is counter-based.");
  pool->sharing->writeHandle(required(out, "the result").data);
  pool->sharing->start();
}

void zeEventPoolOpenIpcHandle(ze_context_handle_t context, ze_ipc_event_pool_handle_t given,
                              ze_event_pool_handle_t* out) {
  lookup<Context>(context);
  requirePointer(out, "the result");
  const IpcHandle handle = IpcHandle::read(given.data, IpcHandle::Kind::Events);
  const auto pool = std::make_shared<EventPool>(handle.size, false);
  pool->sharing = std::make_unique<SharedEvents>(handle.open(), handle.size);
  pool->sharing->start();
  *out = publish(pool, nullptr);
}

void zeEventPoolCloseIpcHandle(ze_event_pool_handle_t pool) { destroy<EventPool>(pool); }

}  // namespace entry
}  // namespace

void bindIpcEntries(EntryTable& table) {
  ZESIM_BIND(table, zeDriverGetIpcProperties);
  ZESIM_BIND(table, zeMemGetIpcHandle);
  ZESIM_BIND(table, zeMemOpenIpcHandle);
  ZESIM_BIND(table, zeMemCloseIpcHandle);
  ZESIM_BIND(table, zeMemPutIpcHandle);
  ZESIM_BIND(table, zeEventPoolPutIpcHandle);
  ZESIM_BIND(table, zeEventPoolGetIpcHandle);
  ZESIM_BIND(table, zeEventPoolOpenIpcHandle);
  ZESIM_BIND(table, zeEventPoolCloseIpcHandle);
}

}  // namespace zesim::sim

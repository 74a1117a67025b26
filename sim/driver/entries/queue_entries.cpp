// The entry points for queues and fences.
#include "sim/driver/calls/entry_table.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/list.h"

namespace zesim::sim {
namespace {
namespace entry {

void zeCommandQueueCreate(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_command_queue_desc_t* descriptor, ze_command_queue_handle_t* out) {
  const auto owner = lookup<Context>(context);
  lookup<Device>(device);
  requirePointer(out, "the result");
  *out = publish(std::make_shared<Queue>(owner, required(descriptor, "the descriptor")), ownerIn(context));
}

void zeCommandQueueDestroy(ze_command_queue_handle_t queue) { destroy<Queue>(queue); }

// Every list is checked before any is submitted (rules Q3 and Q4).
ze_result_t zeCommandQueueExecuteCommandLists(ze_command_queue_handle_t handle, uint32_t count,
                                              ze_command_list_handle_t* handles,
                                              ze_fence_handle_t fenceHandle) {
  const auto queue = lookup<Queue>(handle);
  const std::vector<std::shared_ptr<List>> lists = lookupClosedLists(count, handles, queue->group());
  const auto fence = fenceHandle == nullptr ? nullptr : lookup<Fence>(fenceHandle);
  return queue->execute(
      count, [&](size_t i) { return lists[i]->freeze(); }, fence.get());
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t queue, uint64_t timeout) {
  return lookup<Queue>(queue)->synchronize(timeout);
}

void zeFenceCreate(ze_command_queue_handle_t handle, const ze_fence_desc_t* descriptor,
                   ze_fence_handle_t* out) {
  const auto queue = lookup<Queue>(handle);
  requirePointer(out, "the result");
  refuseUnless(required(descriptor, "the descriptor").stype == ZE_STRUCTURE_TYPE_FENCE_DESC ||
                   !machine().personality.hasNpuQuirks,
               ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The descriptor's stype is not ZE_STRUCTURE_TYPE_FENCE_DESC.");
  checkChain(descriptor->pNext);
  checkFlags("fence", descriptor->flags, ZE_FENCE_FLAG_SIGNALED);
  *out = publish(std::make_shared<Fence>(queue, (descriptor->flags & ZE_FENCE_FLAG_SIGNALED) != 0),
                 ownerIn(handle));
}

void zeFenceDestroy(ze_fence_handle_t fence) { destroy<Fence>(fence); }
void zeFenceReset(ze_fence_handle_t fence) { lookup<Fence>(fence)->reset(); }
ze_result_t zeFenceQueryStatus(ze_fence_handle_t fence) { return lookup<Fence>(fence)->wait(0); }
ze_result_t zeFenceHostSynchronize(ze_fence_handle_t fence, uint64_t timeout) {
  return lookup<Fence>(fence)->wait(timeout);
}

}  // namespace entry
}  // namespace

void bindQueueEntries(EntryTable& table) {
  ZESIM_BIND(table, zeCommandQueueCreate);
  ZESIM_BIND(table, zeCommandQueueDestroy);
  ZESIM_BIND(table, zeCommandQueueExecuteCommandLists);
  ZESIM_BIND(table, zeCommandQueueSynchronize);
  ZESIM_BIND(table, zeFenceCreate);
  ZESIM_BIND(table, zeFenceDestroy);
  ZESIM_BIND(table, zeFenceReset);
  ZESIM_BIND(table, zeFenceQueryStatus);
  ZESIM_BIND(table, zeFenceHostSynchronize);
}

}  // namespace zesim::sim

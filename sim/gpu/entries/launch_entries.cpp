// The ways to launch a kernel.
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/list.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/kernels/kernel.h"

namespace zesim::sim {
namespace {

std::shared_ptr<List> lookupComputeList(ze_command_list_handle_t handle) {
  auto list = lookup<List>(handle);
  refuseUnless(list->group() != kCopyGroup, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The list is for the copy engine, which runs no kernels.");
  return list;
}

ze_result_t appendLaunch(ze_command_list_handle_t handle, ze_kernel_handle_t kernel, const Grid& grid,
                         const AppendEvents& events) {
  const auto list = lookupComputeList(handle);
  const SharedCommand launch = lookup<Kernel>(kernel)->makeLaunch(list->context(), grid);
  return list->append(events, [&] { return List::Commands{launch}; });
}

bool asksToCooperate(const void* chain) {
  using Cooperation = abi::ze_command_list_append_launch_kernel_param_cooperative_desc_t;
  bool asks = false;
  checkChain(chain, {Cooperation::kType});
  walkChain(chain, [&](Link link) {
    asks |= link.as<Cooperation>() != nullptr && link.as<Cooperation>()->isCooperative != 0;
  });
  return asks;
}

namespace entry {

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                            const ze_group_count_t* groups, ze_event_handle_t signal,
                                            uint32_t waitCount, ze_event_handle_t* waits) {
  return appendLaunch(list, kernel, {required(groups, "the group count")}, {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendLaunchCooperativeKernel(ze_command_list_handle_t list,
                                                       ze_kernel_handle_t kernel,
                                                       const ze_group_count_t* groups,
                                                       ze_event_handle_t signal, uint32_t waitCount,
                                                       ze_event_handle_t* waits) {
  return appendLaunch(list, kernel, {required(groups, "the group count"), true}, {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendLaunchKernelWithParameters(ze_command_list_handle_t list,
                                                          ze_kernel_handle_t kernel,
                                                          const ze_group_count_t* groups, const void* chain,
                                                          ze_event_handle_t signal, uint32_t waitCount,
                                                          ze_event_handle_t* waits) {
  return appendLaunch(list, kernel, {required(groups, "the group count"), asksToCooperate(chain)},
                      {signal, waitCount, waits});
}

// The kernel keeps them, as if they had been set one by one.
ze_result_t zeCommandListAppendLaunchKernelWithArguments(ze_command_list_handle_t listHandle,
                                                         ze_kernel_handle_t handle, ze_group_count_t groups,
                                                         abi::ze_group_size_t size, void** arguments,
                                                         const void* chain, ze_event_handle_t signal,
                                                         uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookupComputeList(listHandle);
  const auto kernel = lookup<Kernel>(handle);
  auto lock = kernel->hold();
  kernel->setGroupSize({size.groupSizeX, size.groupSizeY, size.groupSizeZ});
  kernel->setArguments(arguments);
  const SharedCommand launch = kernel->makeLaunch(list->context(), {groups, asksToCooperate(chain)});
  lock.unlock();
  return list->append({signal, waitCount, waits}, [&] { return List::Commands{launch}; });
}

ze_result_t zeCommandListAppendLaunchKernelIndirect(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                                    const ze_group_count_t* groups, ze_event_handle_t signal,
                                                    uint32_t waitCount, ze_event_handle_t* waits) {
  requirePointer(groups, "the group count");
  return appendLaunch(list, kernel, {.counts = groups}, {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendLaunchMultipleKernelsIndirect(
    ze_command_list_handle_t handle, uint32_t count, ze_kernel_handle_t* kernels, const uint32_t* launches,
    const ze_group_count_t* groups, ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookupComputeList(handle);
  requirePointer(kernels, "the kernels");
  requirePointer(launches, "the number of launches");
  requirePointer(groups, "the group counts");
  List::Commands commands;
  for (uint32_t i = 0; i < count; ++i)
    commands.emplace_back(
        lookup<Kernel>(kernels[i])
            ->makeLaunch(list->context(), {.counts = groups + i, .launches = launches, .position = i}));
  return list->appendTogether({signal, waitCount, waits}, commands);
}

}  // namespace entry
}  // namespace

void bindLaunchEntries(EntryTable& table) {
  ZESIM_BIND(table, zeCommandListAppendLaunchKernel);
  ZESIM_BIND(table, zeCommandListAppendLaunchCooperativeKernel);
  ZESIM_BIND(table, zeCommandListAppendLaunchKernelWithParameters);
  ZESIM_BIND(table, zeCommandListAppendLaunchKernelWithArguments);
  ZESIM_BIND(table, zeCommandListAppendLaunchKernelIndirect);
  ZESIM_BIND(table, zeCommandListAppendLaunchMultipleKernelsIndirect);
}

}  // namespace zesim::sim

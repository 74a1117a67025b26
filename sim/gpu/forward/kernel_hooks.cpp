#include "sim/gpu/forward/kernel_hooks.h"

#include "sim/driver/calls/role.h"
#include "sim/forward/hooks.h"
#include "sim/gpu/forward/real_kernel.h"
#include "zesim/abi/zesim.h"

namespace zesim::sim {
namespace {

template <bool IsSimulated>
ze_result_t mirrorLaunch(ze_command_list_handle_t handle, ze_kernel_handle_t kernel,
                         const ze_group_count_t* groups, ze_event_handle_t signal, uint32_t waitCount,
                         ze_event_handle_t* waits) {
  const auto list = lookup<List>(handle);
  const SharedCommand launch =
      lookup<RealKernel>(kernel)->makeLaunch(list->context(), IsSimulated ? groups : nullptr);
  return list->append({signal, waitCount, waits}, [&] { return List::Commands{launch}; });
}

ze_result_t mirrorLaunchWithParameters(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                       const ze_group_count_t* groups, const void* chain,
                                       ze_event_handle_t signal, uint32_t waitCount,
                                       ze_event_handle_t* waits) {
  return mirrorLaunch<true>(list, kernel, chain == nullptr ? groups : nullptr, signal, waitCount, waits);
}

ze_result_t mirrorLaunchWithArguments(ze_command_list_handle_t list, ze_kernel_handle_t handle,
                                      ze_group_count_t groups, abi::ze_group_size_t size, void** arguments,
                                      const void* chain, ze_event_handle_t signal, uint32_t waitCount,
                                      ze_event_handle_t* waits) {
  const auto kernel = lookup<RealKernel>(handle);
  const auto lock = kernel->mutex.toRead();
  kernel->setArguments({size.groupSizeX, size.groupSizeY, size.groupSizeZ}, arguments);
  return mirrorLaunchWithParameters(list, handle, &groups, chain, signal, waitCount, waits);
}

ze_result_t mirrorSeveralLaunches(ze_command_list_handle_t handle, uint32_t count,
                                  ze_kernel_handle_t* kernels, const uint32_t* /*launches*/,
                                  const ze_group_count_t* /*groups*/, ze_event_handle_t signal,
                                  uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookup<List>(handle);
  List::Commands commands;
  for (uint32_t i = 0; kernels != nullptr && i < count; ++i)
    commands.emplace_back(lookup<RealKernel>(kernels[i])->makeLaunch(list->context(), nullptr));
  return list->appendTogether({signal, waitCount, waits}, commands);
}

// `follow` runs if the real driver has taken the change.
template <auto Slot, typename Follow, typename... Args>
ze_result_t changeKernel(Follow follow, ze_kernel_handle_t handle, Args... args) {
  const auto kernel = findMirror<RealKernel>(handle);
  if (!kernel) return Hooks<Slot>::callReal(handle, args...);
  const auto lock = kernel->mutex.toChange();
  const ze_result_t result = Hooks<Slot>::callReal(handle, args...);
  if (result == ZE_RESULT_SUCCESS) follow(*kernel);
  return result;
}

template <auto Slot, typename Change, typename... Args>
ze_result_t changeTwin(Change change, Args... args) {
  return changeKernel<Slot>([&](RealKernel& kernel) { kernel.changeTwin(change); }, args...);
}

template <auto Slot>
ze_result_t changeResidency(bool isResident, ze_context_handle_t context, ze_device_handle_t device,
                            void* address, size_t size) {
  return create<Slot>([&] { lookup<Context>(context)->setResidency(address, isResident); }, context, device,
                      address, size);
}

namespace hook {

ze_result_t zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                           const ze_module_desc_t* descriptor, ze_module_handle_t* out,
                           ze_module_build_log_handle_t* log) {
  const auto remember = [&] {
    adopt(*out, std::make_shared<RealModule>(lookup<Context>(context), *descriptor), nullptr);
  };
  return create<&EntryTable::zeModuleCreate>(remember, context, device, descriptor, out, log);
}

ze_result_t zeModuleDynamicLink(uint32_t count, ze_module_handle_t* handles,
                                ze_module_build_log_handle_t* log) {
  std::vector<std::shared_ptr<Module>> twins;
  for (uint32_t i = 0; handles != nullptr && i < count; ++i) {
    const auto module = findMirror<RealModule>(handles[i]);
    if (module && module->twin.object) twins.push_back(module->twin.object);
  }
  const ze_result_t result = real().zeModuleDynamicLink(count, handles, log);
  // A twin that stays unlinked says so when a kernel is made of it.
  if (result == ZE_RESULT_SUCCESS) mirror([&] { return Module::link(twins), result; });
  return result;
}

ze_result_t zeModuleGetGlobalPointer(ze_module_handle_t module, const char* name, size_t* size, void** out) {
  const auto remember = [&] { lookup<RealModule>(module)->context->real.hasUnseenMemory = true; };
  return create<&EntryTable::zeModuleGetGlobalPointer>(remember, module, name, size, out);
}

ze_result_t zeKernelCreate(ze_module_handle_t module, const ze_kernel_desc_t* descriptor,
                           ze_kernel_handle_t* out) {
  const auto remember = [&] {
    adopt(*out, std::make_shared<RealKernel>(*out, findMirror<RealModule>(module).get(), *descriptor),
          nullptr);
  };
  return create<&EntryTable::zeKernelCreate>(remember, module, descriptor, out);
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t handle, uint32_t index, size_t size,
                                     const void* value) {
  return changeKernel<&EntryTable::zeKernelSetArgumentValue>(
      [&](RealKernel& kernel) { kernel.setArgument(index, size, value); }, handle, index, size, value);
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  return changeTwin<&EntryTable::zeKernelSetGroupSize>(
      [&](Kernel& twin) {
        twin.setGroupSize({x, y, z});
      },
      kernel, x, y, z);
}

ze_result_t zeKernelSetGlobalOffsetExp(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  return changeTwin<&EntryTable::zeKernelSetGlobalOffsetExp>(
      [&](Kernel& twin) {
        twin.setGlobalOffset({x, y, z});
      },
      kernel, x, y, z);
}

ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
  return changeTwin<&EntryTable::zeKernelSetIndirectAccess>(
      [&](Kernel& twin) { twin.indirectAccess = flags; }, kernel, flags);
}

void zesimKernelSetArgumentView(ze_kernel_handle_t handle, uint32_t index, uint64_t rowBytes,
                                uint64_t pitchBytes, uint64_t rows) {
  const auto kernel = lookupWrapped<RealKernel>(handle);
  const auto lock = kernel->mutex.toChange();
  kernel->setView(index, {rowBytes, pitchBytes, rows});
}

ze_result_t zeContextMakeMemoryResident(ze_context_handle_t context, ze_device_handle_t device, void* address,
                                        size_t size) {
  return changeResidency<&EntryTable::zeContextMakeMemoryResident>(true, context, device, address, size);
}

ze_result_t zeContextEvictMemory(ze_context_handle_t context, ze_device_handle_t device, void* address,
                                 size_t size) {
  return changeResidency<&EntryTable::zeContextEvictMemory>(false, context, device, address, size);
}

}  // namespace hook
}  // namespace

void hookKernels(EntryTable& table) {
  ZESIM_HOOK(table, zeModuleCreate);
  ZESIM_HOOK(table, zeModuleDynamicLink);
  ZESIM_HOOK(table, zeModuleGetGlobalPointer);
  ZESIM_HOOK(table, zeKernelCreate);
  ZESIM_HOOK(table, zeKernelSetArgumentValue);
  ZESIM_HOOK(table, zeKernelSetGroupSize);
  ZESIM_HOOK(table, zeKernelSetGlobalOffsetExp);
  ZESIM_HOOK(table, zeKernelSetIndirectAccess);
  ZESIM_HOOK(table, zeContextMakeMemoryResident);
  ZESIM_HOOK(table, zeContextEvictMemory);
  ZESIM_HOOK_DESTROY(table, zeModuleDestroy, RealModule);
  ZESIM_HOOK_DESTROY(table, zeKernelDestroy, RealKernel);
  ZESIM_HOOK_AS(table, zeCommandListAppendLaunchKernel, appendWith<mirrorLaunch<true>>);
  ZESIM_HOOK_AS(table, zeCommandListAppendLaunchKernelWithParameters, appendWith<mirrorLaunchWithParameters>);
  ZESIM_HOOK_AS(table, zeCommandListAppendLaunchKernelWithArguments, appendWith<mirrorLaunchWithArguments>);
  ZESIM_HOOK_AS(table, zeCommandListAppendLaunchMultipleKernelsIndirect, appendWith<mirrorSeveralLaunches>);
  ZESIM_HOOK_AS(table, zeCommandListAppendLaunchCooperativeKernel, appendWith<mirrorLaunch<false>>);
  ZESIM_HOOK_AS(table, zeCommandListAppendLaunchKernelIndirect, appendWith<mirrorLaunch<false>>);
}

void* watchKernelExtension(ze_driver_handle_t /*driver*/, std::string_view name, void* real) {
  if (name != abi::kSetArgumentView || role() != Role::Shadows) return real;
  return reinterpret_cast<void*>(
      &Guarded<"zesimKernelSetArgumentView", &hook::zesimKernelSetArgumentView>::call);
}

}  // namespace zesim::sim

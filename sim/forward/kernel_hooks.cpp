// Of a kernel that runs on a real device, zesim knows only which allocations its arguments point into.
#include <cstring>

#include "sim/driver/transfers.h"
#include "sim/forward/hooks.h"

namespace zesim::sim {
namespace {

struct RealModule : Object {
  using Handle = ze_module_handle_t;
  static constexpr std::string_view kKind = "module";
};

struct RealKernel : Object {
  using Handle = ze_kernel_handle_t;
  static constexpr std::string_view kKind = "kernel";

  explicit RealKernel(const char* name)
      : title(std::make_shared<std::string>(fmt::format("kernel '{}'", name))) {}

  std::shared_ptr<const std::string> title;
  SingleUserMutex mutex{kKind};
  // By index, every argument of a pointer's size. Few numbers are also the address of an allocation.
  std::map<uint32_t, const void*> pointers;
};

// Never destroyed, since a command may outlive its kernel.
std::string_view roleOf(uint32_t index) {
  constexpr uint32_t kNamed = 256;
  static const auto& roles = *[] {
    auto* texts = new std::vector<std::string>;
    for (uint32_t i = 0; i < kNamed; ++i) texts->push_back(fmt::format("argument {}", i));
    return texts;
  }();
  return index < kNamed ? std::string_view(roles[index]) : "argument";
}

ze_result_t mirrorLaunch(ze_command_list_handle_t listHandle, ze_kernel_handle_t kernelHandle,
                         const ze_group_count_t* /*may be the device's memory*/, ze_event_handle_t signal,
                         uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookup<List>(listHandle);
  const auto kernel = lookup<RealKernel>(kernelHandle);
  const auto launch =
      std::make_shared<Command>(Command{LaunchKernel{0, true, nullptr}, {}, kernel->title, currentCall});
  for (const auto lock = kernel->mutex.toRead(); const auto& [index, pointer] : kernel->pointers) {
    if (const auto allocation = list->context()->find(pointer)) {
      launch->accesses.push_back(
          {allocation, bytesAt(allocation->base, allocation->size), Mode::Unknown, roleOf(index)});
    } else {
      refuseIfFreed(pointer, 1, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "An argument of the kernel");
    }
  }
  return list->append({signal, waitCount, waits}, [&] { return List::Commands{launch}; });
}

namespace hook {

ze_result_t zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                           const ze_module_desc_t* descriptor, ze_module_handle_t* out,
                           ze_module_build_log_handle_t* log) {
  const auto remember = [&] { adopt(*out, std::make_shared<RealModule>(), nullptr); };
  return create<&EntryTable::zeModuleCreate>(remember, context, device, descriptor, out, log);
}

ze_result_t zeKernelCreate(ze_module_handle_t module, const ze_kernel_desc_t* descriptor,
                           ze_kernel_handle_t* out) {
  const auto remember = [&] { adopt(*out, std::make_shared<RealKernel>(descriptor->pKernelName), nullptr); };
  return create<&EntryTable::zeKernelCreate>(remember, module, descriptor, out);
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t handle, uint32_t index, size_t size,
                                     const void* value) {
  const auto kernel = findMirror<RealKernel>(handle);
  if (!kernel) return real().zeKernelSetArgumentValue(handle, index, size, value);
  const auto lock = kernel->mutex.toChange();
  const ze_result_t result = real().zeKernelSetArgumentValue(handle, index, size, value);
  if (result != ZE_RESULT_SUCCESS) return result;
  const void*& pointer = kernel->pointers[index] = nullptr;
  if (value != nullptr && size == sizeof pointer) std::memcpy(&pointer, value, size);
  return result;
}

}  // namespace hook
}  // namespace

void hookKernels(EntryTable& table) {
  ZESIM_HOOK(table, zeModuleCreate);
  ZESIM_HOOK(table, zeKernelCreate);
  ZESIM_HOOK(table, zeKernelSetArgumentValue);
  ZESIM_HOOK_DESTROY(table, zeModuleDestroy, RealModule);
  ZESIM_HOOK_DESTROY(table, zeKernelDestroy, RealKernel);
  ZESIM_HOOK_AS(table, zeCommandListAppendLaunchKernel, appendWith<mirrorLaunch>);
  ZESIM_HOOK_AS(table, zeCommandListAppendLaunchCooperativeKernel, appendWith<mirrorLaunch>);
  ZESIM_HOOK_AS(table, zeCommandListAppendLaunchKernelIndirect, appendWith<mirrorLaunch>);
}

}  // namespace zesim::sim

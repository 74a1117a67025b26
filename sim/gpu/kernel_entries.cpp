#include "sim/driver/chain.h"
#include "sim/driver/driver.h"
#include "sim/driver/list.h"
#include "sim/driver/strings.h"
#include "sim/gpu/entries.h"
#include "sim/gpu/kernel.h"
#include "sim/gpu/module.h"

namespace zesim::sim {
namespace {
namespace entry {

void zeKernelCreate(ze_module_handle_t module, const ze_kernel_desc_t* descriptor, ze_kernel_handle_t* out) {
  auto program = lookup<Module>(module)->program();
  requirePointer(required(descriptor, "the descriptor").pKernelName, "the name");
  requirePointer(out, "the result");
  checkChain(descriptor->pNext);
  checkFlags("kernel", descriptor->flags, ZE_KERNEL_FLAG_FORCE_RESIDENCY | ZE_KERNEL_FLAG_EXPLICIT_RESIDENCY);
  // It may outlive its module, as SYCL's do.
  *out = publish(std::make_shared<Kernel>(std::move(program), descriptor->pKernelName,
                                          (descriptor->flags & ZE_KERNEL_FLAG_FORCE_RESIDENCY) != 0),
                 nullptr);
}

void zeKernelDestroy(ze_kernel_handle_t kernel) { destroy<Kernel>(kernel); }
void zeKernelSetCacheConfig(ze_kernel_handle_t kernel, ze_cache_config_flags_t /*a hint*/) {
  lookup<Kernel>(kernel);
}
void zeKernelSetIndirectAccess(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
  checkFlags("indirect access", flags,
             ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                 ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  lookup<Kernel>(kernel)->indirectAccess = flags;
}
void zeKernelGetIndirectAccess(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t* flags) {
  required(flags, "the result") = lookup<Kernel>(kernel)->indirectAccess;
}
void zeKernelSetGroupSize(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  lookup<Kernel>(kernel)->setGroupSize({x, y, z});
}
void zeKernelSetGlobalOffsetExp(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  lookup<Kernel>(kernel)->setGlobalOffset({x, y, z});
}
void zeKernelSetArgumentValue(ze_kernel_handle_t kernel, uint32_t index, size_t size, const void* value) {
  lookup<Kernel>(kernel)->setArgument(index, size, value);
}
void zesimKernelSetArgumentView(ze_kernel_handle_t kernel, uint32_t index, uint64_t rowBytes,
                                uint64_t pitchBytes, uint64_t rows) {
  lookupWrapped<Kernel>(kernel)->setView(index, {rowBytes, pitchBytes, rows});
}

void zeKernelGetName(ze_kernel_handle_t handle, size_t* size, char* name) {
  const auto kernel = lookup<Kernel>(handle);
  writeText(kernel->description().name, size, required(size, "the size") == 0 ? nullptr : name);
}

// The largest sizes that divide the global ones.
void zeKernelSuggestGroupSize(ze_kernel_handle_t handle, uint32_t globalX, uint32_t globalY, uint32_t globalZ,
                              uint32_t* x, uint32_t* y, uint32_t* z) {
  const auto kernel = lookup<Kernel>(handle);
  refuseUnless(std::min({globalX, globalY, globalZ}) > 0, ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION,
               "A global size is 0.");
  uint32_t room = 256;
  const auto suggest = [&](uint32_t global, uint32_t wanted, uint32_t* out) {
    uint32_t size = room;
    while (global % size != 0) --size;
    room /= size;
    required(out, "the result") = wanted != 0 ? wanted : size;
  };
  const auto& wanted = kernel->description().requiredGroupSize;
  suggest(globalX, wanted[0], x);
  suggest(globalY, wanted[1], y);
  suggest(globalZ, wanted[2], z);
}

void zeKernelGetProperties(ze_kernel_handle_t handle, ze_kernel_properties_t* properties) {
  const auto kernel = lookup<Kernel>(handle);
  const jit::KernelDescription& description = kernel->description();
  ze_kernel_properties_t& out = cleared(required(properties, "the properties"));
  out.numKernelArgs = description.parameters.size();
  out.requiredGroupSizeX = description.requiredGroupSize[0];
  out.requiredGroupSizeY = description.requiredGroupSize[1];
  out.requiredGroupSizeZ = description.requiredGroupSize[2];
  out.requiredSubgroupSize = description.requiresSubGroupSize ? description.subGroupSize : 0;
  out.maxSubgroupSize = description.subGroupSize;
  out.maxNumSubgroups = jit::kLargestGroup / description.subGroupSize;
  out.localMemSize = description.localBytes;
  out.privateMemSize = description.privateBytes;
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t handle, ze_kernel_handle_t kernel,
                                            const ze_group_count_t* groups, ze_event_handle_t signal,
                                            uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookup<List>(handle);
  const SharedCommand launch =
      lookup<Kernel>(kernel)->makeLaunch(list->context(), required(groups, "the group count"));
  return list->append({signal, waitCount, waits}, [&] { return List::Commands{launch}; });
}

}  // namespace entry
}  // namespace

void* setArgumentViewEntry() { return reinterpret_cast<void*>(ZESIM_GUARDED(zesimKernelSetArgumentView)); }

void bindKernelEntries(EntryTable& table) {
  ZESIM_BIND(table, zeKernelCreate);
  ZESIM_BIND(table, zeKernelDestroy);
  ZESIM_BIND(table, zeKernelSetCacheConfig);
  ZESIM_BIND(table, zeKernelSetIndirectAccess);
  ZESIM_BIND(table, zeKernelGetIndirectAccess);
  ZESIM_BIND(table, zeKernelSetGroupSize);
  ZESIM_BIND(table, zeKernelSetGlobalOffsetExp);
  ZESIM_BIND(table, zeKernelSetArgumentValue);
  ZESIM_BIND(table, zeKernelGetName);
  ZESIM_BIND(table, zeKernelSuggestGroupSize);
  ZESIM_BIND(table, zeKernelGetProperties);
  ZESIM_BIND(table, zeCommandListAppendLaunchKernel);
}

}  // namespace zesim::sim

#include <fmt/ranges.h>

#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/kernels/kernel.h"
#include "sim/gpu/kernels/module.h"

namespace zesim::sim {
namespace {
namespace entry {

void zeKernelCreate(ze_module_handle_t module, const ze_kernel_desc_t* descriptor, ze_kernel_handle_t* out) {
  const auto source = lookup<Module>(module);
  requirePointer(required(descriptor, "the descriptor").pKernelName, "the name");
  requirePointer(out, "the result");
  checkChain(descriptor->pNext);
  checkFlags("kernel", descriptor->flags, ZE_KERNEL_FLAG_FORCE_RESIDENCY | ZE_KERNEL_FLAG_EXPLICIT_RESIDENCY);
  // It may outlive its module, as SYCL's do.
  *out = publish(std::make_shared<Kernel>(*source, descriptor->pKernelName,
                                          (descriptor->flags & ZE_KERNEL_FLAG_FORCE_RESIDENCY) != 0),
                 nullptr);
}

void zeKernelDestroy(ze_kernel_handle_t kernel) { destroy<Kernel>(kernel); }
void zeKernelSetCacheConfig(ze_kernel_handle_t kernel, ze_cache_config_flags_t /*a hint*/) {
  lookup<Kernel>(kernel);
}
void zeKernelSetIndirectAccess(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
  checkFlags("indirect access", flags, kAnyIndirectAccess);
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
  writeText(kernel->outline().name, size, required(size, "the size") == 0 ? nullptr : name);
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
  const auto& wanted = kernel->outline().requiredGroupSize;
  suggest(globalX, wanted[0], x);
  suggest(globalY, wanted[1], y);
  suggest(globalZ, wanted[2], z);
}

void zeKernelGetProperties(ze_kernel_handle_t handle, ze_kernel_properties_t* properties) {
  const auto kernel = lookup<Kernel>(handle);
  const jit::KernelOutline& description = kernel->outline();
  ze_kernel_properties_t& out = cleared(required(properties, "the properties"));
  out.numKernelArgs = description.parameters.size();
  out.requiredGroupSizeX = description.requiredGroupSize[0];
  out.requiredGroupSizeY = description.requiredGroupSize[1];
  out.requiredGroupSizeZ = description.requiredGroupSize[2];
  out.requiredSubgroupSize = description.requiresSubGroupSize ? description.subGroupSize : 0;
  out.maxSubgroupSize = description.subGroupSize;
  out.maxNumSubgroups = jit::kLargestGroup / description.subGroupSize;
  out.localMemSize = description.localBytes;
  out.privateMemSize = std::min<uint64_t>(description.privateBytes, UINT32_MAX);
  walkChain(out.pNext, [&](Link link) {
    constexpr uint32_t kLargestGroupProperties = 0x10013;
    if (auto* largest = link.as<abi::FlagsDescriptor<kLargestGroupProperties>>())
      largest->flags = jit::kLargestGroup;
    if (auto* preferred = link.as<ze_kernel_preferred_group_size_properties_t>(
            ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES))
      preferred->preferredMultiple = description.subGroupSize;
  });
}

// As clang spells them.
void zeKernelGetSourceAttributes(ze_kernel_handle_t handle, uint32_t* size, char** out) {
  const auto kernel = lookup<Kernel>(handle);
  const jit::KernelOutline& outline = kernel->outline();
  std::vector<std::string> attributes;
  if (outline.requiredGroupSize[0] != 0)
    attributes.push_back(fmt::format("reqd_work_group_size({})", fmt::join(outline.requiredGroupSize, ",")));
  if (outline.requiresSubGroupSize)
    attributes.push_back(fmt::format("intel_reqd_sub_group_size({})", outline.subGroupSize));
  writeText(fmt::format("{}", fmt::join(attributes, " ")), size, out == nullptr ? nullptr : *out);
}

void zeKernelSuggestMaxCooperativeGroupCount(ze_kernel_handle_t kernel, uint32_t* out) {
  required(out, "the result") = lookup<Kernel>(kernel)->mostCooperativeGroups();
}

void zeKernelSchedulingHintExp(ze_kernel_handle_t kernel, ze_scheduling_hint_exp_desc_t* /*a hint*/) {
  lookup<Kernel>(kernel);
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
  ZESIM_BIND(table, zeKernelGetSourceAttributes);
  ZESIM_BIND(table, zeKernelSuggestMaxCooperativeGroupCount);
  ZESIM_BIND(table, zeKernelSchedulingHintExp);
}

}  // namespace zesim::sim

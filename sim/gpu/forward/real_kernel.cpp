#include "sim/gpu/forward/real_kernel.h"

#include <cstring>

#include "sim/core/findings/findings.h"
#include "sim/driver/calls/role.h"
#include "sim/driver/objects/transfers.h"
#include "sim/forward/hooks.h"
#include "sim/forward/shadow.h"
#include "sim/gpu/kernels/kernel_simulator.h"
#include "sim/gpu/kernels/module_input.h"

namespace zesim::sim {
namespace {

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

// The program sizes its arrays by the device's choice.
void requireSameSubGroups(ze_kernel_handle_t handle, const jit::KernelDescription& own) {
  if (!own.usesSubGroupSize || own.requiresSubGroupSize) return;
  ze_kernel_properties_t properties{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  real().zeKernelGetProperties(handle, &properties);
  giveUpUnless(properties.maxSubgroupSize == own.subGroupSize,
               "It uses sub-groups, which have {} work-items on the device and {} on the simulator.",
               properties.maxSubgroupSize, own.subGroupSize);
}

}  // namespace

RealModule::RealModule(std::shared_ptr<Context> owner, const ze_module_desc_t& descriptor)
    : context(std::move(owner)) {
  if (role() != Role::Shadows) return;
  twin.attempt([&] {
    giveUpUnless(descriptor.format == ZE_MODULE_FORMAT_IL_SPIRV, "Its module is not SPIR-V.");
    twin.object = std::make_shared<Module>(readSources(descriptor));
  });
}

RealKernel::RealKernel(ze_kernel_handle_t handle, const RealModule* module,
                       const ze_kernel_desc_t& descriptor)
    : title_(makeKernelTitle(descriptor.pKernelName)) {
  if (role() != Role::Shadows) return;
  twin_.attempt([&] {
    giveUpUnless(module != nullptr, "zesim did not see its module made.");
    giveUpUnless(module->twin.object != nullptr, "{}", module->twin.obstacle);
    twin_.object = std::make_shared<Kernel>(*module->twin.object, descriptor.pKernelName,
                                            (descriptor.flags & ZE_KERNEL_FLAG_FORCE_RESIDENCY) != 0);
    requireSameSubGroups(handle, twin_.object->code().description);
  });
}

void RealKernel::setArgument(uint32_t index, size_t size, const void* value) {
  const void*& pointer = pointers_[index] = nullptr;
  if (value != nullptr && size == sizeof pointer) std::memcpy(&pointer, value, size);
  changeTwin([&](Kernel& twin) { twin.setArgument(index, size, value); });
}

void RealKernel::setArguments(const jit::Triple& groupSize, void* const* values) {
  pointers_.clear();
  changeTwin([&](Kernel& twin) {
    twin.setGroupSize(groupSize);
    twin.setArguments(values);
  });
  if (role() != Role::Shadows)
    report(Rule::NotChecked, "{}: zesim does not know the parameters of {}, and so not which memory it uses.",
           currentCall, *title_);
}

SharedCommand RealKernel::makeLaunch(const std::shared_ptr<Context>& context,
                                     const ze_group_count_t* groups) const {
  const auto lock = mutex.toRead();
  Twin<const Command> simulated{.obstacle = twin_.obstacle};
  if (twin_.object) {
    simulated.attempt([&] {
      giveUpUnless(groups != nullptr, "Cooperative and indirect launches are not shadowed.");
      simulated.object = twin_.object->makeLaunch(context, {*groups});
    });
    if (simulated.object) return simulated.object;
  }
  const auto payload = role() == Role::Shadows
                           ? std::make_shared<KernelPayload>(KernelPayload{.obstacle = simulated.obstacle})
                           : nullptr;
  const auto launch =
      std::make_shared<Command>(Command{LaunchKernel{0, true, payload}, {}, title_, currentCall});
  for (const auto& [index, pointer] : pointers_) {
    if (const auto allocation = context->find(pointer)) {
      launch->accesses.push_back(
          {allocation, bytesAt(allocation->base, allocation->size), Mode::Unknown, roleOf(index)});
    } else {
      refuseIfFreed(pointer, 1, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "An argument of the kernel");
    }
  }
  return launch;
}

}  // namespace zesim::sim

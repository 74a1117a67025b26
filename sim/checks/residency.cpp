// Memory that the device has not been given, or not for writing.
#include "sim/checks/checks.h"
#include "sim/core/findings/findings.h"

namespace zesim::sim {
namespace {

std::pair<ze_kernel_indirect_access_flags_t, std::string_view> flagFor(ze_memory_type_t type) {
  if (type == ZE_MEMORY_TYPE_DEVICE) return {ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE, "DEVICE"};
  if (type == ZE_MEMORY_TYPE_SHARED) return {ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED, "SHARED"};
  return {ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST, "HOST"};
}

bool denies(const Allocation& allocation, Mode mode) {
  return allocation.allows == ZE_MEMORY_ACCESS_ATTRIBUTE_NONE ||
         (allocation.allows == ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY && writes(mode));
}

void reportDenied(const Command& command, const Access& access) {
  report(Rule::ProtectedMemory, "{}: The {} of {} lies in virtual memory that is mapped {}.", command.call,
         access.role, *command.title,
         access.allocation->allows == ZE_MEMORY_ACCESS_ATTRIBUTE_NONE ? "with no access"
                                                                      : "read-only, and is written");
}

class ResidencyCheck final : public Check {
 public:
  bool admit(const Command& command, std::string_view call) override {
    for (const Access& access : command.accesses) {
      if (access.mode != Mode::Unknown && denies(*access.allocation, access.mode))
        reportDenied(command, access);
      if (!access.allocation->isReadOnly || access.mode != Mode::Write) continue;
      report(
          Rule::NotSimulated,
          "{}: The {} of {} lies in memory that was imported write-combined, which the device can only read. "
          "What a write does there is not simulated: zesim writes it.",
          call, access.role, *command.title);
    }
    return true;
  }

  void finish(Step& step, const Completion& completion, const Clock& /*horizon*/) override {
    for (const Access& access : step.command->accesses) {
      const Allocation& memory = *access.allocation;
      const auto isDenied = [&](const Touch& touch) {
        return denies(memory, touch.mode) && touch.bytes.meets(ByteSet(access.view));
      };
      if (access.mode == Mode::Unknown && std::ranges::any_of(completion.touches, isDenied))
        reportDenied(*step.command, access);
    }
    for (const auto& allocation : completion.reached) {
      const auto [flag, name] = flagFor(allocation->type);
      const bool isResident = allocation->residency.holdsAt(step.placement);
      if (isResident || (step.command->as<LaunchKernel>()->indirectAccess & flag) != 0) continue;
      report(
          Rule::UndeclaredIndirectAccess,
          "The {} reached {} that is none of its arguments, through a pointer in other memory. A device need "
          "not have that memory. Call zeKernelSetIndirectAccess with ZE_KERNEL_INDIRECT_ACCESS_FLAG_{} "
          "before the launch is appended, or zeContextMakeMemoryResident before it is submitted.",
          *step.title, toString(*allocation), name);
    }
  }
};

}  // namespace

std::unique_ptr<Check> makeResidencyCheck() { return std::make_unique<ResidencyCheck>(); }

}  // namespace zesim::sim

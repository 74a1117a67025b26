#pragma once

#include "sim/driver/calls/single_user.h"
#include "sim/driver/objects/context.h"
#include "sim/gpu/kernels/kernel_simulator.h"
#include "sim/gpu/kernels/module.h"

namespace zesim::sim {

inline constexpr ze_kernel_indirect_access_flags_t kAnyIndirectAccess =
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;

// What messages call a kernel of that name.
std::shared_ptr<const std::string> makeKernelTitle(std::string_view name);

class Kernel : public Object {
 public:
  using Handle = ze_kernel_handle_t;
  static constexpr std::string_view kKind = "kernel";
  static constexpr auto kLoaderType = ZEL_HANDLE_KERNEL;

  Kernel(const Module& module, std::string_view name, bool forcesResidency);

  [[nodiscard]] const jit::KernelOutline& outline() const { return next_.program->module().kernels[number_]; }
  // Compiles it, the first time.
  [[nodiscard]] const jit::LoadedKernel& code() const;

  // Drops the argument's view.
  void setArgument(uint32_t index, size_t size, const void* value);
  // Each points to its value, or for local memory to its size.
  void setArguments(void* const* values);
  void setView(uint32_t index, const RowView& view);
  void setGroupSize(const jit::Triple& size);
  void setGlobalOffset(const jit::Triple& offset);

  // These two go by the arguments and the group size as they are now.
  [[nodiscard]] uint32_t mostCooperativeGroups() const;
  [[nodiscard]] SharedCommand makeLaunch(const std::shared_ptr<Context>& context, const Grid& grid) const;

  // To be held by a call that sets the arguments and then launches.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> hold() const { return mutex_.toRead(); }

  std::atomic<ze_kernel_indirect_access_flags_t> indirectAccess = 0;

 private:
  [[nodiscard]] const jit::Parameter& parameterAt(uint32_t index) const;
  // Those of --view.
  void applyViewSettings(jit::Launch& launch) const;
  // Gives each global pointer its allocation and declared view, and adds those that the kernel may use.
  void bindPointers(jit::Launch& launch, const Context& context, std::vector<Access>& accesses) const;
  void checkGrid(const jit::Launch& launch) const;

  SingleUserMutex mutex_{kKind};
  jit::Launch next_;
  size_t number_;
  std::vector<bool> isSet_;
  bool forcesResidency_;
  mutable std::atomic_flag wasLaunched_;
  uint64_t reach_;  // of offsets from its arguments
  std::shared_ptr<const std::string> title_;
  std::shared_ptr<const std::vector<std::string>> roles_;
};

}  // namespace zesim::sim

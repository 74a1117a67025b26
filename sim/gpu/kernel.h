#pragma once

#include "sim/driver/context.h"
#include "sim/driver/single_user.h"
#include "sim/jit/launch.h"

namespace zesim::sim {

class Kernel : public Object {
 public:
  using Handle = ze_kernel_handle_t;
  static constexpr std::string_view kKind = "kernel";
  static constexpr auto kLoaderType = ZEL_HANDLE_KERNEL;

  Kernel(std::shared_ptr<const jit::Program> program, std::string_view name, bool forcesResidency);

  [[nodiscard]] const jit::KernelDescription& description() const { return next_.description(); }

  // Drops the argument's view.
  void setArgument(uint32_t index, size_t size, const void* value);
  void setView(uint32_t index, const RowView& view);
  void setGroupSize(const jit::Triple& size);
  void setGlobalOffset(const jit::Triple& offset);

  // With the arguments as they are now.
  [[nodiscard]] SharedCommand makeLaunch(const std::shared_ptr<Context>& context,
                                         const ze_group_count_t& groups) const;

  std::atomic<ze_kernel_indirect_access_flags_t> indirectAccess = 0;

 private:
  [[nodiscard]] const jit::Parameter& parameterAt(uint32_t index) const;
  void applyDeclaredViews(jit::Launch& launch) const;

  SingleUserMutex mutex_{kKind};
  jit::Launch next_;
  std::vector<bool> isSet_;
  bool forcesResidency_;
  std::shared_ptr<const std::string> title_;
  std::shared_ptr<const std::vector<std::string>> roles_;
};

}  // namespace zesim::sim

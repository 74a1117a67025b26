#pragma once

#include "sim/gpu/kernels/kernel.h"
#include "sim/gpu/kernels/module.h"

// The mirrors of a real driver's modules and kernels.
namespace zesim::sim {

// Under the target shadow, the simulator's own object beside a real one, or why there is none.
template <typename T>
struct Twin {
  std::shared_ptr<T> object;
  std::string obstacle;

  // What the simulator refuses, the real driver has taken. So the twin goes, and the program goes on.
  template <typename Change>
  void attempt(Change change) try {
    change();
  } catch (...) {
    object = nullptr;
    obstacle = currentRefusal().what();
  }
};

struct RealModule : Object {
  using Handle = ze_module_handle_t;
  static constexpr std::string_view kKind = "module";

  RealModule(std::shared_ptr<Context> owner, const ze_module_desc_t& descriptor);

  std::shared_ptr<Context> context;
  Twin<Module> twin;
};

// Without its twin, zesim knows only which allocations a kernel's arguments point into.
class RealKernel : public Object {
 public:
  using Handle = ze_kernel_handle_t;
  static constexpr std::string_view kKind = "kernel";
  static constexpr auto kLoaderType = ZEL_HANDLE_KERNEL;

  // `module` is null if zesim did not see it made.
  RealKernel(ze_kernel_handle_t handle, const RealModule* module, const ze_kernel_desc_t& descriptor);

  // These follow calls that the real driver has taken, under `mutex`.
  void setArgument(uint32_t index, size_t size, const void* value);
  void setArguments(const jit::Triple& groupSize, void* const* values);
  template <typename Change>
  void changeTwin(Change change) {
    if (twin_.object) twin_.attempt([&] { change(*twin_.object); });
  }

  void setView(uint32_t index, const RowView& view) const {
    if (twin_.object) twin_.object->setView(index, view);
  }

  // `groups` is null for a kind of launch that is not shadowed.
  [[nodiscard]] SharedCommand makeLaunch(const std::shared_ptr<Context>& context,
                                         const ze_group_count_t* groups) const;

  SingleUserMutex mutex{kKind};

 private:
  std::shared_ptr<const std::string> title_;
  // By index, every argument of a pointer's size. Few numbers are also the address of an allocation.
  std::map<uint32_t, const void*> pointers_;
  Twin<Kernel> twin_;
};

}  // namespace zesim::sim

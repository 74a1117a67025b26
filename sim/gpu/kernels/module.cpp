#include "sim/gpu/kernels/module.h"

#include <fmt/ranges.h>

#include "sim/core/text/error.h"
#include "sim/gpu/kernels/module_input.h"
#include "sim/gpu/kernels/product.h"
#include "sim/jit/load/build.h"
#include "sim/jit/load/spirv.h"

namespace zesim::sim {

Module::Module(std::vector<std::string> sources) : sources_(std::move(sources)) {
  for (const std::string_view flag : kModuleFlags) {
    if (std::ranges::any_of(sources_, [&](const std::string& source) { return jit::hasMark(source, flag); }))
      flags_.push_back(flag);
  }
  const auto compiled = jit::buildModule(sources_);
  for (const jit::KernelOutline& kernel : compiled->kernels) {
    const std::string lack = findLack(kernel, !wasBuiltWith(kFp64FailsLater));
    require(lack.empty(), Problem::BadModel, "Kernel '{}': {}", kernel.name, lack);
    kernelNames_.push_back(kernel.name);
  }
  undefined_ = compiled->undefined;
  hasImports_ = !undefined_.empty();
  if (!hasImports_) program_ = std::make_shared<jit::Program>(compiled);
}

std::string Module::describeImports() const {
  const std::scoped_lock lock(mutex_);
  if (undefined_.empty()) return {};
  return fmt::format(
      "The module uses {}, which it does not define. Link it with one that does. A built-in of such a name "
      "is not simulated.",
      fmt::join(undefined_, ", "));
}

std::shared_ptr<const jit::Program> Module::program() const {
  const std::string imports = describeImports();
  refuseUnless(imports.empty(), ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED, "{}", imports);
  const std::scoped_lock lock(mutex_);
  return program_;
}

void Module::link(const std::vector<std::shared_ptr<Module>>& modules) {
  if (std::ranges::all_of(modules, &std::string::empty, &Module::describeImports)) return;
  std::vector<std::string> sources;
  for (const auto& module : modules) {
    for (const std::string& source : module->sources()) {
      if (std::ranges::count(sources, source) == 0) sources.push_back(source);
    }
  }
  const Module whole(sources);
  require(!whole.hasImports(), Problem::BadModel, "{}", whole.describeImports());
  for (const auto& module : modules) {
    const std::scoped_lock lock(module->mutex_);
    module->program_ = whole.program_;
    module->undefined_.clear();
  }
}

}  // namespace zesim::sim

#pragma once

#include <mutex>

#include "sim/driver/objects/context.h"
#include "sim/jit/run/program.h"

namespace zesim::sim {

class Module : public Object {
 public:
  using Handle = ze_module_handle_t;
  static constexpr std::string_view kKind = "module";

  // From prepared SPIR-V.
  explicit Module(std::vector<std::string> sources);

  [[nodiscard]] const std::vector<std::string>& sources() const { return sources_; }
  [[nodiscard]] const std::vector<std::string>& kernelNames() const { return kernelNames_; }
  [[nodiscard]] bool hasImports() const { return hasImports_; }

  // One of the flags of module_input.h.
  [[nodiscard]] bool wasBuiltWith(std::string_view flag) const {
    return std::ranges::count(flags_, flag) > 0;
  }

  // What keeps it from running, or nothing.
  [[nodiscard]] std::string describeImports() const;
  // Refuses while there is something.
  [[nodiscard]] std::shared_ptr<const jit::Program> program() const;
  // Each takes over what is built from all their sources together.
  static void link(const std::vector<std::shared_ptr<Module>>& modules);

 private:
  std::vector<std::string> sources_;
  std::vector<std::string> kernelNames_;
  std::vector<std::string_view> flags_;
  bool hasImports_;
  mutable std::mutex mutex_;
  std::vector<std::string> undefined_;
  std::shared_ptr<const jit::Program> program_;
};

}  // namespace zesim::sim

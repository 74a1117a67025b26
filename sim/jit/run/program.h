#pragma once

#include <optional>
#include <variant>

#include "sim/core/system/fork_safe_mutex.h"
#include "sim/core/text/error.h"
#include "sim/jit/load/loaded_image.h"

namespace zesim::sim::jit {

// A stretch of memory.
struct Extent {
  uint64_t start = 0;
  uint64_t bytes = 0;

  [[nodiscard]] bool holds(uint64_t address, uint64_t size) const {
    return address - start < bytes && size <= bytes - (address - start);
  }
};

// A compiled kernel in this process.
struct LoadedKernel {
  KernelDescription description;
  LoadedImage code;
  // A GroupFunction, or an ItemFunction if the kernel has collectives.
  void* entry = code.find(kKernelSymbol);
  ResumeFunction* resume =
      description.collectives.empty() ? nullptr : reinterpret_cast<ResumeFunction*>(code.find(kResumeSymbol));
};

// A module in this process, with its own program-scope variables.
class Program {
 public:
  explicit Program(std::shared_ptr<const CompiledModule> module);

  [[nodiscard]] const CompiledModule& module() const { return *module_; }
  [[nodiscard]] const std::vector<Extent>& variables() const { return variables_; }
  // The text at an address in one of those.
  [[nodiscard]] std::optional<std::string_view> textAt(uint64_t address) const;
  // Compiles it the first time, and throws each time as buildKernel did. It lives as long as the program.
  [[nodiscard]] const LoadedKernel& load(size_t kernel, const ExtraChecks& checks) const;

 private:
  [[nodiscard]] uint64_t findSymbol(const std::string& name) const;

  std::shared_ptr<const CompiledModule> module_;
  LoadedImage data_;
  std::vector<Extent> variables_;
  mutable ForkSafeMutex mutex_;
  mutable std::map<size_t, std::variant<LoadedKernel, Error>> kernels_;
};

}  // namespace zesim::sim::jit

#pragma once

#include <memory>

#include "sim/jit/common/description.h"

// Compiling happens in child processes, since LLVM ends its process on bad input, and the program may hold
// another LLVM. Results are cached. Both functions throw Problem::BadModel or Problem::NotSimulated.
namespace zesim::sim::jit {

// Reads prepared SPIR-V modules and links them. It compiles no kernel.
std::shared_ptr<const CompiledModule> buildModule(const std::vector<std::string>& modules);

// Adds the checks to one kernel, and compiles it for this CPU.
CompiledKernel buildKernel(const CompiledModule& module, size_t kernel, const ExtraChecks& checks);

}  // namespace zesim::sim::jit

// The compiler's two jobs. Both throw Problem::BadModel or Problem::NotSimulated.
#pragma once

#include "sim/jit/common/description.h"

namespace zesim::sim::jit {

// Reads and links SPIR-V modules, outlines their kernels, and lays out their variables.
CompiledModule compileModule(const std::vector<std::string>& spirv);

// Adds the checks to one kernel of a CompiledModule's bitcode, and compiles it for this CPU.
CompiledKernel compileKernel(const std::string& bitcode, size_t number, const ExtraChecks& checks);

}  // namespace zesim::sim::jit

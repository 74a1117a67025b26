#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "sim/jit/common/description.h"

namespace zesim::sim::jit {

// This machine's CPU. It agrees with a device on every size and alignment.
std::unique_ptr<llvm::TargetMachine> hostProcessor();

// Generates code and links it, so that the program's process needs no LLVM to load it.
Image makeImage(llvm::Module& module, llvm::TargetMachine& processor);

}  // namespace zesim::sim::jit

#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include "sim/jit/common/description.h"

namespace zesim::sim::jit {

// In their order in the module. Of two with one name, as linked modules may have, only the first.
std::vector<llvm::Function*> kernelsOf(llvm::Module& module);

// The kernel and all that it calls, with their bodies read.
llvm::SetVector<llvm::Function*> reachedFrom(llvm::Function& kernel);

KernelOutline outlineOf(llvm::Function& kernel);

}  // namespace zesim::sim::jit

// Small functions on LLVM's IR that know nothing of work-items.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace zesim::sim::jit {

using llvm::Value;

// A list that stays valid while the function is changed.
std::vector<llvm::Instruction*> instructionsOf(llvm::Function& function);
// The first instruction after the function's stack slots.
llvm::Instruction* afterSlots(llvm::Function& function);
// Null unless the value is a call of the function of that name.
const llvm::CallInst* asCallOf(const Value* value, llvm::StringRef name);

// 1 for a scalar.
unsigned componentsOf(const llvm::Type* type);
// Its length has to be constant.
uint64_t bytesOfSlot(const llvm::AllocaInst& slot);
// For a parameter that is passed by value through a pointer, the type of that value.
llvm::Type* passedTypeOf(const llvm::Argument& parameter);
// "file.cl:12", or empty.
std::string sourceOf(const llvm::DebugLoc& location);

// `offset` counts bytes.
Value* atOffset(llvm::IRBuilder<>& ir, Value* base, uint64_t offset);
// The weights of a branch whose condition is seldom true.
llvm::MDNode* rarely(llvm::LLVMContext& context);

// With an empty block.
llvm::Function& makeFunctionOfPointer(llvm::Module& module, const std::string& symbol);
// They may call each other. One that something else calls stays, as a declaration.
void eraseFunctions(const std::vector<llvm::Function*>& functions);

}  // namespace zesim::sim::jit

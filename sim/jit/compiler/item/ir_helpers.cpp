#include "sim/jit/compiler/item/ir_helpers.h"

#include <fmt/format.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/Path.h>

namespace zesim::sim::jit {

using namespace llvm;

std::vector<Instruction*> instructionsOf(Function& function) {
  std::vector<Instruction*> all;
  for (Instruction& each : instructions(function)) all.push_back(&each);
  return all;
}

Instruction* afterSlots(Function& function) {
  return &*find_if(function.front(), [](const Instruction& each) { return !isa<AllocaInst>(each); });
}

const CallInst* asCallOf(const Value* value, StringRef name) {
  const auto* call = dyn_cast<CallInst>(value);
  return call != nullptr && call->getCalledOperand()->getName() == name ? call : nullptr;
}

unsigned componentsOf(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector == nullptr ? 1 : vector->getNumElements();
}

uint64_t bytesOfSlot(const AllocaInst& slot) {
  return *slot.getAllocationSizeInBits(slot.getModule()->getDataLayout()) / 8;
}

Type* passedTypeOf(const Argument& parameter) {
  return parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
}

std::string sourceOf(const DebugLoc& location) {
  const auto isUsers = [](const DILocation* each) {
    return each->getLine() != 0 &&
           none_of(std::array{"include/sycl/", "include/c++/", "include/oneapi/", "triton/language/"},
                   [&](const char* library) { return each->getFilename().contains(library); });
  };
  // From a library's header, out to the code that calls it.
  const DILocation* chosen = location.get();
  while (chosen != nullptr && !isUsers(chosen)) chosen = chosen->getInlinedAt();
  if (chosen == nullptr) chosen = location.get();
  if (chosen == nullptr || chosen->getLine() == 0) return {};
  return fmt::format("{}:{}", sys::path::filename(chosen->getFilename()).str(), chosen->getLine());
}

Value* atOffset(IRBuilder<>& ir, Value* base, uint64_t offset) {
  return ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), base, offset);
}

MDNode* rarely(LLVMContext& context) { return MDBuilder(context).createBranchWeights(1, 100'000); }

Function& makeFunctionOfPointer(Module& module, const std::string& symbol) {
  IRBuilder<> types(module.getContext());
  Function& function = *Function::Create(FunctionType::get(types.getVoidTy(), {types.getPtrTy()}, false),
                                         Function::ExternalLinkage, symbol, module);
  function.setDoesNotThrow();
  BasicBlock::Create(module.getContext(), "", &function);
  return function;
}

void eraseFunctions(const std::vector<Function*>& functions) {
  for (Function* function : functions) function->deleteBody();
  for (Function* function : functions) {
    function->removeDeadConstantUsers();
    if (function->use_empty()) function->eraseFromParent();
  }
}

}  // namespace zesim::sim::jit

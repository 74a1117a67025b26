#include "sim/jit/compiler/outline.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Error.h>

#include "sim/jit/compiler/built_ins/built_in.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

void readRequirements(const Function& kernel, KernelOutline& outline) {
  const auto read = [&](const char* attribute, uint32_t& number) {
    return kernel.hasFnAttribute(attribute) &&
           !kernel.getFnAttribute(attribute).getValueAsString().getAsInteger(10, number);
  };
  for (size_t axis = 0; axis < kGroupSize.size(); ++axis)
    read(kGroupSize[axis], outline.requiredGroupSize[axis]);
  outline.requiresSubGroupSize = read(kSubGroupSize, outline.subGroupSize);
}

void readParameters(const Function& kernel, KernelOutline& outline) {
  const DataLayout& layout = kernel.getParent()->getDataLayout();
  uint64_t end = 0;
  for (const Argument& parameter : kernel.args()) {
    Type* type = passedTypeOf(parameter);
    const uint64_t offset = alignTo(end, layout.getABITypeAlign(type));
    end = offset + layout.getTypeAllocSize(type);
    require(parameter.getArgNo() < kMostArguments && end <= kMostArgumentBytes, Problem::BadModel,
            "Kernel '{}': A kernel has at most {} arguments, of {} bytes in all.", outline.name,
            kMostArguments, kMostArgumentBytes);
    using enum Parameter::Kind;
    const bool isPointer = type->isPointerTy();
    outline.parameters.push_back({!isPointer                                      ? Value
                                  : type->getPointerAddressSpace() == kLocalSpace ? Local
                                                                                  : Global,
                                  parameter.getName().str(), static_cast<uint32_t>(offset),
                                  static_cast<uint32_t>(end - offset)});
  }
}

// A device without fp64 can still move such values.
bool computesInFp64(const Instruction& instruction) {
  const auto isDouble = [](const Value* value) { return value->getType()->getScalarType()->isDoubleTy(); };
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call != nullptr) {
    const StringRef name = call->getCalledOperand()->getName();
    if (!isBuiltIn(name) || any_of(std::array{"printf", "vloadn", "vstoren", "Shuffle", "Broadcast"},
                                   [&](StringRef part) { return name.contains(part); }))
      return false;
  }
  return isa<BinaryOperator, CmpInst, CastInst, CallInst>(instruction) && !isa<BitCastInst>(instruction) &&
         (isDouble(&instruction) || any_of(instruction.operand_values(), isDouble));
}

void findLocalVariables(Value* operand, SetVector<GlobalVariable*>& found) {
  if (auto* variable = dyn_cast<GlobalVariable>(operand);
      variable != nullptr && variable->getAddressSpace() == kLocalSpace)
    found.insert(variable);
  if (!isa<ConstantExpr>(operand)) return;
  for (Value* inner : cast<ConstantExpr>(operand)->operand_values()) findLocalVariables(inner, found);
}

}  // namespace

std::vector<Function*> kernelsOf(Module& module) {
  std::vector<Function*> kernels;
  StringSet<> names;
  for (Function& function : module) {
    if (function.hasFnAttribute(kKernelName) &&
        names.insert(function.getFnAttribute(kKernelName).getValueAsString()).second)
      kernels.push_back(&function);
  }
  return kernels;
}

SetVector<Function*> reachedFrom(Function& kernel) {
  SetVector<Function*> reached;
  reached.insert(&kernel);
  for (size_t i = 0; i < reached.size(); ++i) {
    cantFail(reached[i]->materialize());
    for (Instruction& each : instructions(reached[i])) {
      const auto* call = dyn_cast<CallInst>(&each);
      if (auto* callee = call == nullptr ? nullptr : dyn_cast<Function>(call->getCalledOperand()))
        reached.insert(callee);
    }
  }
  return reached;
}

KernelOutline outlineOf(Function& kernel) {
  const DataLayout& layout = kernel.getParent()->getDataLayout();
  KernelOutline outline{kernel.getFnAttribute(kKernelName).getValueAsString().str()};
  const SetVector<Function*> functions = reachedFrom(kernel);
  readRequirements(kernel, outline);
  readParameters(kernel, outline);
  SetVector<GlobalVariable*> locals;
  for (Function* function : functions) {
    outline.usesBlocks2d |= isBlock2dFunction(function->getName());
    outline.matrixLanes = std::max(outline.matrixLanes, matrixLanesOf(*function));
    for (Instruction& each : instructions(function)) {
      outline.usesFp64 |= computesInFp64(each);
      for (Value* operand : each.operand_values()) findLocalVariables(operand, locals);
      // Scalars end up in registers.
      if (const auto* slot = dyn_cast<AllocaInst>(&each);
          slot != nullptr && slot->getAllocatedType()->isArrayTy())
        outline.privateBytes += layout.getTypeAllocSize(slot->getAllocatedType());
    }
  }
  for (const GlobalVariable* variable : locals)
    outline.localBytes = alignTo(outline.localBytes, layout.getPreferredAlign(variable)) +
                         layout.getTypeAllocSize(variable->getValueType());
  if (outline.matrixLanes != 0 && !outline.requiresSubGroupSize) outline.subGroupSize = outline.matrixLanes;
  return outline;
}

}  // namespace zesim::sim::jit

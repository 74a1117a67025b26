#include "sim/jit/reader/operations.h"

namespace zesim::sim::jit {

using namespace llvm;

Value* Operation::of(Type* wanted, size_t index) const {
  Value* operand = (*this)[index];
  valid(operand->getType() == wanted, "An operand has the wrong type.");
  return operand;
}

Value* Operation::integers(size_t index) const {
  Value* operand = (*this)[index];
  valid(operand->getType()->isIntOrIntVectorTy(), "An operand is not an integer.");
  return operand;
}

Value* Operation::floats(size_t index) const {
  Value* operand = (*this)[index];
  if (operand->getType()->isFPOrFPVectorTy()) return operand;
  valid(typeAt(index).isBf16, "An operand is not a float.");
  fail(Problem::NotSimulated, "It computes in bf16 with {}.", titleOfOpcode(words.op));
}

Value* Operation::pointer(size_t index) const {
  Value* operand = (*this)[index];
  valid(operand->getType()->isPointerTy(), "An operand is not a pointer.");
  return operand;
}

Value* Operation::indexAt(size_t index) const {
  Value* operand = (*this)[index];
  valid(operand->getType()->isIntegerTy(), "An index is not an integer.");
  return operand;
}

Value* Operation::call(std::string_view name, ArrayRef<Value*> arguments, Type* returned) const {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  FunctionType* signature = FunctionType::get(returned == nullptr ? type() : returned, types, false);
  // Mangled, so that each signature has a name of its own. Modules that are linked share their context.
  const std::string symbol = fmt::format("_Z{}{}{}.{}", kBuiltInFunction.size() + name.size(),
                                         kBuiltInFunction.data(), name, static_cast<void*>(signature));
  return ir.CreateCall(scope.module.getOrInsertFunction(symbol, signature), arguments);
}

Value* translateOperation(ModuleScope& scope, Builder& ir, function_ref<Value*(Id)> valueOf,
                          const Words& instruction) {
  const SpirvType nothing{ir.getVoidTy()};
  const bool hasType = describeOpcode(instruction.op).hasType;
  const SpirvType& result = hasType ? scope.type(instruction[0]) : nothing;
  valid(result.type->isVoidTy() || result.type->isSized(), "The result's type has no size.");
  const Operation operation{
      scope, ir, valueOf, hasType ? instruction[1] : 0, result, instruction.from(hasType ? 2 : 0)};
  for (const auto family : {translateMemoryAccess, translateArithmetic, translateConversion,
                            translateComposite, translateBuiltIn}) {
    const Translated translated = family(operation);
    if (!translated) continue;
    valid((*translated == nullptr ? nothing.type : (*translated)->getType()) == result.type,
          "The result has the wrong type.");
    return result.type->isVoidTy() ? nullptr : *translated;
  }
  fail(Problem::NotSimulated, "It uses {}.", titleOfOpcode(instruction.op));
}

}  // namespace zesim::sim::jit

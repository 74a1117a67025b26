#include "sim/jit/compiler/built_ins/built_in.h"

#include <fmt/ranges.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <set>

#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

// Without the mangling of its parameters.
StringRef plainName(StringRef name) {
  size_t length = 0;
  StringRef rest = name;
  return rest.consume_front("_Z") && !rest.consumeInteger(10, length) ? rest.take_front(length) : name;
}

const Lowerings& lowerings() {
  static const Lowerings table = [] {
    Lowerings all;
    for (const auto add : {addFloatFunctions, addIntegerFunctions, addConversions, addMemoryFunctions,
                           addGroupFunctions, addBlockFunctions, addMatrixFunctions})
      add(all);
    return all;
  }();
  return table;
}

Lowering findLowering(StringRef name) {
  if (const auto found = lowerings().find(name.str()); found != lowerings().end()) return found->second;
  const Lowering block = findBlockFunction(name);
  return block ? block : findMatrixFunction(name);
}

// Intrinsics that touch memory would escape the checks, and those of other processors have no code here.
bool isHarmless(const CallInst& call) {
  const Function& callee = *call.getCalledFunction();
  return callee.getIntrinsicID() != Intrinsic::not_intrinsic && !callee.isTargetIntrinsic() &&
         (callee.doesNotAccessMemory() || isa<MemIntrinsic>(call));
}

}  // namespace

bool isBuiltIn(StringRef name) {
  name = plainName(name);
  return is_contained(kAssertFunctions, name) ||
         any_of(std::array{kBuiltInFunction.data(), "__builtin_", "intel_", "llvm.", "zesim."},
                [&](StringRef start) { return name.find(start) == 0; });
}

Value* BuiltInCall::operator[](size_t index) const {
  require(index < operands.size(), Problem::BadModel, "{} has too few operands.", name);
  return operands[index];
}

uint64_t BuiltInCall::constant(size_t index) const {
  const auto* number = dyn_cast<ConstantInt>((*this)[index]);
  simulated(number != nullptr, "Operand {} of {} is not a constant.", index, name);
  return number->getZExtValue();
}

Value* BuiltInCall::integer(size_t index) const {
  require((*this)[index]->getType()->isIntegerTy(), Problem::BadModel, "Operand {} of {} is not an integer.",
          index, name);
  return ir.CreateSExtOrTrunc((*this)[index], ir.getInt64Ty());
}

void BuiltInCall::onlyIf(Value* condition, function_ref<void()> body) const {
  Instruction* next = &*ir.GetInsertPoint();
  ir.SetInsertPoint(SplitBlockAndInsertIfThen(condition, next, false));
  body();
  ir.SetInsertPoint(next);
}

void BuiltInCall::repeat(Value* first, Value* end, Value* step, function_ref<void(Value*)> body) const {
  Instruction* next = &*ir.GetInsertPoint();
  BasicBlock* before = next->getParent();
  BasicBlock* head = before->splitBasicBlock(next);
  ir.SetInsertPoint(next);
  PHINode* index = ir.CreatePHI(ir.getInt64Ty(), 2);
  index->addIncoming(first, before);
  onlyIf(ir.CreateICmpULT(index, end), [&] {
    body(index);
    index->addIncoming(ir.CreateAdd(index, step), ir.GetInsertBlock());
    ir.GetInsertBlock()->getTerminator()->setSuccessor(0, head);
  });
}

Value* BuiltInCall::component(Value* value, unsigned index) const {
  return value->getType()->isVectorTy() ? ir.CreateExtractElement(value, index) : value;
}

Value* BuiltInCall::eachComponent(Type* result, const std::function<Value*(unsigned)>& make) const {
  if (!result->isVectorTy()) return make(0);
  Value* vector = Constant::getNullValue(result);
  for (unsigned i = 0; i < componentsOf(result); ++i) vector = ir.CreateInsertElement(vector, make(i), i);
  return vector;
}

void lowerBuiltIns(WorkItem& item) {
  std::set<std::string> unknown;
  for (Instruction* each : instructionsOf(item.function)) {
    auto* call = dyn_cast<CallInst>(each);
    if (call == nullptr) continue;
    simulated(call->getCalledFunction() != nullptr, "It calls a function through a pointer.");
    StringRef name = plainName(call->getCalledFunction()->getName());
    if (name == kOriginMarker || name == kUnwrittenMarker || name == kTrapSymbol || isHarmless(*call))
      continue;
    name.consume_front(kBuiltInFunction);
    const StringRef suffix = name.substr(name.find("_R"));
    name = name.drop_back(suffix.size());
    const Lowering lowering = findLowering(name);
    if (!lowering) {
      name.consume_front("ocl_");
      unknown.insert(name.str());
      continue;
    }
    item.ir.SetInsertPoint(call);
    Value* result = lowering(
        {item, item.ir, name.str(), suffix.str(), call->getType(), {call->arg_begin(), call->arg_end()}});
    require(result == nullptr ? call->getType()->isVoidTy() : result->getType() == call->getType(),
            Problem::BadModel, "{} has operands or a result of the wrong type.", name.str());
    if (result != nullptr) call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
  simulated(unknown.empty(), "It uses the built-in {}.", fmt::join(unknown, ", "));
}

}  // namespace zesim::sim::jit

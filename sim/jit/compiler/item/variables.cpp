#include <llvm/IR/Constants.h>

#include <spirv/unified1/spirv.hpp>

#include "sim/core/text/text.h"
#include "sim/jit/compiler/item/passes.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

using enum spv::BuiltIn;

Value* laneMask(WorkItem& item, int builtIn) {
  IRBuilder<>& ir = item.ir;
  Value* own = ir.CreateShl(ir.getInt64(1), item.lane());
  if (builtIn == BuiltInSubgroupEqMask) return own;
  const bool withOwn = builtIn == BuiltInSubgroupLeMask || builtIn == BuiltInSubgroupGtMask;
  Value* below = ir.CreateSub(ir.CreateShl(own, withOwn ? 1 : 0), ir.getInt64(1));
  return builtIn >= BuiltInSubgroupLeMask
             ? below
             : ir.CreateAnd(ir.CreateNot(below), (uint64_t{1} << item.lanes()) - 1);
}

Value* builtInValue(WorkItem& item, int builtIn, unsigned axis) {
  IRBuilder<>& ir = item.ir;
  const auto get = [&](int other, unsigned along = 0) { return builtInValue(item, other, along); };
  const auto fromZero = [&](unsigned along) {
    return ir.CreateSub(get(BuiltInGlobalInvocationId, along), get(BuiltInGlobalOffset, along));
  };
  const auto isUsed = [&](unsigned along) {
    return ir.CreateICmpUGT(get(BuiltInGlobalSize, along), ir.getInt64(1));
  };
  const auto lanes = [&] { return ir.getInt64(item.lanes()); };
  switch (builtIn) {
    case BuiltInNumWorkgroups:
      return item.along(offsetof(GroupState, groups), axis);
    case BuiltInWorkgroupSize:
    case BuiltInEnqueuedWorkgroupSize:
      return item.along(offsetof(GroupState, groupSize), axis);
    case BuiltInWorkgroupId:
      return item.along(offsetof(GroupState, group), axis);
    case BuiltInGlobalOffset:
      return item.along(offsetof(GroupState, globalOffset), axis);
    case BuiltInLocalInvocationId:
      return item.localId(axis);
    case BuiltInLocalInvocationIndex:
      return item.localIndex();
    case BuiltInGlobalSize:
      return ir.CreateMul(get(BuiltInNumWorkgroups, axis), get(BuiltInWorkgroupSize, axis));
    case BuiltInGlobalInvocationId:
      return ir.CreateAdd(
          ir.CreateAdd(ir.CreateMul(get(BuiltInWorkgroupId, axis), get(BuiltInWorkgroupSize, axis)),
                       get(BuiltInGlobalOffset, axis)),
          item.localId(axis));
    case BuiltInGlobalLinearId:
      return ir.CreateAdd(
          fromZero(0),
          ir.CreateMul(get(BuiltInGlobalSize, 0),
                       ir.CreateAdd(fromZero(1), ir.CreateMul(get(BuiltInGlobalSize, 1), fromZero(2)))));
    case BuiltInWorkDim:
      return ir.CreateSelect(isUsed(2), ir.getInt64(3),
                             ir.CreateSelect(isUsed(1), ir.getInt64(2), ir.getInt64(1)));
    case BuiltInSubgroupMaxSize:
      return lanes();
    case BuiltInSubgroupId:
      return ir.CreateUDiv(item.localIndex(), lanes());
    case BuiltInSubgroupLocalInvocationId:
      item.asksForLane = true;
      return item.lane();
    case BuiltInSubgroupSize:
      return item.itemsInSubGroup();
    case BuiltInNumSubgroups:
    case BuiltInNumEnqueuedSubgroups:
      return ir.CreateUDiv(ir.CreateAdd(item.itemsPerGroup(), ir.CreateSub(lanes(), ir.getInt64(1))),
                           lanes());
    default:
      simulated(builtIn >= BuiltInSubgroupEqMask && builtIn <= BuiltInSubgroupLtMask,
                "It uses SPIR-V's built-in variable {}.", builtIn);
      return axis == 0 ? laneMask(item, builtIn) : ir.getInt64(0);
  }
}

Value* placeBuiltIn(WorkItem& item, int builtIn, Type* type) {
  IRBuilder<>& ir = item.ir;
  const auto* vector = dyn_cast<FixedVectorType>(type);
  require(type->isIntOrIntVectorTy(), Problem::BadModel, "The built-in variable {} is not made of integers.",
          builtIn);
  AllocaInst* slot = IRBuilder<>(&item.function.front().front()).CreateAlloca(type);
  Value* value = Constant::getNullValue(type);
  for (unsigned axis = 0; axis < (vector == nullptr ? 1 : std::min(vector->getNumElements(), 3U)); ++axis) {
    Value* part = ir.CreateZExtOrTrunc(builtInValue(item, builtIn, axis), type->getScalarType());
    value = vector == nullptr ? part : ir.CreateInsertElement(value, part, axis);
  }
  ir.CreateStore(value, slot);
  return slot;
}

Value* place(WorkItem& item, GlobalVariable& variable) {
  IRBuilder<>& ir = item.ir;
  StringRef name = variable.getName();
  if (name.consume_front(kBuiltInVariable))
    return ir.CreateAddrSpaceCast(
        placeBuiltIn(item, parseNumber<int>(name.split('.').first).value_or(0), variable.getValueType()),
        variable.getType());
  simulated(!variable.isDeclaration(), "It uses the built-in variable {}.", name.str());
  name = variable.getAttribute(kVariableName).getValueAsString();
  const uint64_t bytes = item.layout().getTypeAllocSize(variable.getValueType());
  const bool isLocal = variable.getAddressSpace() == kLocalSpace;
  Value* address = ir.CreatePtrToInt(&variable, ir.getInt64Ty());
  if (isLocal) {
    const uint64_t offset = alignTo(item.description.localBytes, item.layout().getPreferredAlign(&variable));
    item.description.localBytes = offset + bytes;
    address = ir.CreateAdd(item.field(offsetof(GroupState, localStart)), ir.getInt64(offset));
  }
  // clang puts the function's name before that of a variable in it.
  const uint32_t origin = item.addVariable(isLocal ? "local" : "program-scope",
                                           name.substr(name.find('.') + 1), bytes, variable.isConstant());
  Value* span = ir.getInt64(bytes);
  if (!isLocal && !variable.isConstant())
    span = ir.CreateAnd(span, item.field(offsetof(GroupState, variableMask)));
  return ir.CreateIntToPtr(item.withOrigin(address, origin, address, span), variable.getType());
}

}  // namespace

void placeVariables(WorkItem& item) {
  Instruction* start = afterSlots(item.function);
  DenseMap<GlobalVariable*, Value*> places;
  item.description.localBytes = 0;
  std::vector<Instruction*> pending = instructionsOf(item.function);
  // In the source's order, so that local variables lie in it.
  std::ranges::reverse(pending);
  while (!pending.empty()) {
    Instruction* user = pending.back();
    pending.pop_back();
    for (Use& operand : user->operands()) {
      if (auto* variable = dyn_cast<GlobalVariable>(operand)) {
        item.ir.SetInsertPoint(start);
        if (places.count(variable) == 0) places.try_emplace(variable, place(item, *variable));
        operand = places[variable];
      } else if (auto* expression = dyn_cast<ConstantExpr>(operand)) {
        // It may hide a variable.
        auto* phi = dyn_cast<PHINode>(user);
        BasicBlock* from = phi == nullptr ? nullptr : phi->getIncomingBlock(operand);
        Instruction* spelledOut = pending.emplace_back(expression->getAsInstruction());
        spelledOut->insertBefore(from == nullptr ? user : from->getTerminator());
        spelledOut->dropPoisonGeneratingFlags();
        if (from == nullptr) operand = spelledOut;
        if (from != nullptr) phi->setIncomingValueForBlock(from, spelledOut);
        if (user == start) start = spelledOut;
      }
    }
  }
}

}  // namespace zesim::sim::jit

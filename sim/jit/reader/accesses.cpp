// Private variables, addresses, loads, stores and copies.
#include <bit>

#include "sim/jit/reader/operations.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

struct Manner {
  MaybeAlign alignment;
  bool isVolatile = false;
  size_t end = 0;  // of its operands
};

Manner mannerAt(const Operation& o, size_t index) {
  constexpr uint32_t kWithOperand =
      uint32_t{spv::MemoryAccessAlignedMask} | spv::MemoryAccessMakePointerAvailableMask |
      spv::MemoryAccessMakePointerVisibleMask | spv::MemoryAccessAliasScopeINTELMaskMask |
      spv::MemoryAccessNoAliasINTELMaskMask;
  if (index >= o.words.size()) return {.end = index};
  const uint32_t mask = o.words[index];
  const uint32_t bytes = (mask & spv::MemoryAccessAlignedMask) != 0 ? o.words[index + 1] : 0;
  return {bytes == 0 ? MaybeAlign() : alignmentFrom(bytes), (mask & spv::MemoryAccessVolatileMask) != 0,
          index + 1 + std::popcount(mask & kWithOperand)};
}

Value* allocate(const Operation& o, Type* type, Value* count = nullptr) {
  valid(o.type() == o.ir.getPtrTy(kPrivateSpace),
        "A function's variable is not of the storage class Function.");
  auto* slot = new AllocaInst(type, kPrivateSpace, count, o.scope.alignmentOf(o.id, type));
  if (count != nullptr && !isa<Constant>(count)) return o.ir.Insert(slot);
  // Some compilers declare variables in later blocks, where LLVM would take them for a growing stack.
  BasicBlock& first = o.ir.GetInsertBlock()->getParent()->front();
  return Builder(&first, first.begin()).Insert(slot);
}

Value* variable(const Operation& o, Type* type, size_t initializer) {
  Value* slot = allocate(o, type);
  if (initializer < o.words.size())
    o.ir.CreateAlignedStore(o.of(type, initializer), slot, o.scope.alignmentOf(o.id, type));
  return slot;
}

// `base` is the pointer's operand. With `stepsOver`, the first index counts whole objects.
Value* address(const Operation& o, Type* object, size_t base, bool stepsOver) {
  SmallVector<Value*> indices = {stepsOver ? o.indexAt(base + 1) : o.ir.getInt32(0)};
  Type* reached = object;
  for (size_t operand = base + (stepsOver ? 2 : 1); operand < o.words.size(); ++operand) {
    valid(reached->isAggregateType() || reached->isVectorTy(), "There are more indices than levels.");
    const uint64_t field = reached->isStructTy() ? o.scope.number(o.words[operand]) : 0;
    valid(field < reached->getNumContainedTypes(), "An index lies outside its struct.");
    indices.push_back(reached->isStructTy() ? o.ir.getInt32(field) : o.indexAt(operand));
    reached = reached->getContainedType(field);
  }
  return o.ir.CreateGEP(object, o.pointer(base), indices);
}

// Compilers write a fill with zeros as a copy from a constant.
bool holdsZeros(const Operation& o, const Value* source, const Value* bytes) {
  const auto* constant = dyn_cast<GlobalVariable>(source->stripPointerCasts());
  const auto* count = dyn_cast<ConstantInt>(bytes);
  return constant != nullptr && count != nullptr && constant->isConstant() && constant->hasInitializer() &&
         constant->getInitializer()->isNullValue() &&
         count->getLimitedValue() <= o.scope.bytesOf(constant->getValueType());
}

Value* copy(const Operation& o, Value* bytes, size_t manners) {
  const Manner to = mannerAt(o, manners);
  const Manner from = to.end < o.words.size() ? mannerAt(o, to.end) : to;
  if (holdsZeros(o, o.pointer(1), bytes))
    return o.ir.CreateMemSet(o.pointer(0), o.ir.getInt8(0), bytes, to.alignment, to.isVolatile);
  return o.ir.CreateMemCpy(o.pointer(0), to.alignment, o.pointer(1), from.alignment, bytes,
                           to.isVolatile || from.isVolatile);
}

uint64_t bytesBehind(const Operation& o, const SpirvType& pointer) {
  return o.scope.bytesOf(o.scope.pointeeOf(pointer));
}

}  // namespace

Translated translateMemoryAccess(const Operation& o) {
  switch (o.words.op) {
    case spv::OpVariable:
      return variable(o, o.scope.pointeeOf(o.result), 1);
    case newer::OpUntypedVariableKHR:
      return variable(o, o.scope.sizedType(o.words[1]), 2);
    case spv::OpVariableLengthArrayINTEL:
      return allocate(o, o.scope.pointeeOf(o.result), o.indexAt(0));
    case spv::OpSaveMemoryINTEL:
      return Constant::getNullValue(o.ir.getPtrTy());
    case spv::OpRestoreMemoryINTEL:
    case spv::OpLifetimeStart:
    case spv::OpLifetimeStop:
    case newer::OpUntypedPrefetchKHR:
      return nullptr;
    case spv::OpLoad: {
      const Manner manner = mannerAt(o, 1);
      valid(o.type()->isSized(), "The result's type has no size.");
      return o.ir.CreateAlignedLoad(o.type(), o.pointer(0),
                                    manner.alignment.value_or(o.scope.alignmentOf(0, o.type())),
                                    manner.isVolatile);
    }
    case spv::OpStore: {
      const Manner manner = mannerAt(o, 2);
      return o.ir.CreateAlignedStore(o[1], o.pointer(0),
                                     manner.alignment.value_or(o.scope.alignmentOf(0, o[1]->getType())),
                                     manner.isVolatile);
    }
    case spv::OpCopyMemory:
      return copy(o, o.ir.getInt64(bytesBehind(o, o.typeAt(o.typeAt(0).pointee != 0 ? 0 : 1))), 2);
    case spv::OpCopyMemorySized:
      return copy(o, o.indexAt(2), 3);
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
      return address(o, o.scope.pointeeOf(o.typeAt(0)), 0, false);
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
      return address(o, o.scope.pointeeOf(o.typeAt(0)), 0, true);
    case newer::OpUntypedAccessChainKHR:
    case newer::OpUntypedInBoundsAccessChainKHR:
      return address(o, o.scope.sizedType(o.words[0]), 1, false);
    case newer::OpUntypedPtrAccessChainKHR:
    case newer::OpUntypedInBoundsPtrAccessChainKHR:
      return address(o, o.scope.sizedType(o.words[0]), 1, true);
    case spv::OpSizeOf:
      return o.ir.getInt32(bytesBehind(o, o.typeAt(0)));
    default:
      return std::nullopt;
  }
}

}  // namespace zesim::sim::jit

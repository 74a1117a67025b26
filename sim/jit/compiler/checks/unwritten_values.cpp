#include "sim/jit/compiler/checks/unwritten_values.h"

#include <llvm/IR/PatternMatch.h>

#include "sim/core/tensor/written_bits.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

bool isZero(const Value* value) { return isa<Constant>(value) && cast<Constant>(value)->isNullValue(); }

SmallVector<int> withDefinedLanes(ArrayRef<int> mask) {
  SmallVector<int> defined;
  for (const int lane : mask) defined.push_back(std::max(lane, 0));
  return defined;
}

bool keepsWholeBytes(const APInt& mask) {
  for (unsigned bit = 0; bit < mask.getBitWidth(); ++bit) {
    if (mask[bit] != mask[bit / 8 * 8]) return false;
  }
  return true;
}

// Compilers copy small structs, with their padding, and set bit-fields, by masks and shifts. That computes
// nothing.
bool onlyPacks(Instruction& instruction) {
  const APInt* constant = nullptr;
  const bool hasConstant = PatternMatch::match(instruction.getOperand(1), PatternMatch::m_APInt(constant));
  const auto is = [](const Value* value, unsigned opcode) { return Operator::getOpcode(value) == opcode; };
  if (instruction.isShift())
    return hasConstant && constant->urem(8) == 0 && !is(&instruction, Instruction::AShr);
  if (is(&instruction, Instruction::Or)) {
    return hasConstant || any_of(instruction.operand_values(), [&](const Value* part) {
             return is(part, Instruction::And) || is(part, Instruction::Shl) || is(part, Instruction::ZExt);
           });
  }
  // Such a mask takes a field out, and leaves the rest.
  return is(&instruction, Instruction::And) && hasConstant &&
         (keepsWholeBytes(*constant) || (~*constant).isShiftedMask() ||
          all_of(instruction.users(), [&](const User* user) { return is(user, Instruction::Or); }));
}

}  // namespace

Type* UnwrittenValues::bitsTypeOf(Type* type) const {
  if (auto* array = dyn_cast<ArrayType>(type))
    return ArrayType::get(bitsTypeOf(array->getElementType()), array->getNumElements());
  if (auto* record = dyn_cast<StructType>(type)) {
    SmallVector<Type*> members;
    for (Type* member : record->elements()) members.push_back(bitsTypeOf(member));
    return StructType::get(ir_.getContext(), members, record->isPacked());
  }
  return type->getWithNewType(ir_.getIntNTy(item_.layout().getTypeSizeInBits(type->getScalarType())));
}

Constant* UnwrittenValues::allUnwritten(Type* type) const {
  type = bitsTypeOf(type);
  if (auto* array = dyn_cast<ArrayType>(type))
    return ConstantArray::get(array,
                              std::vector(array->getNumElements(), allUnwritten(array->getElementType())));
  if (!type->isStructTy()) return Constant::getAllOnesValue(type);
  SmallVector<Constant*> members;
  for (Type* member : type->subtypes()) members.push_back(allUnwritten(member));
  return ConstantStruct::get(cast<StructType>(type), members);
}

Unwritten UnwrittenValues::of(Value* value) const {
  const auto found = known_.find(value);
  return found != known_.end()
             ? found->second
             : Unwritten{Constant::getNullValue(bitsTypeOf(value->getType())), ir_.getInt32(0)};
}

Value* UnwrittenValues::any(Value* bits) {
  Type* type = bits->getType();
  if (isZero(bits)) return ir_.getFalse();
  if (!type->isAggregateType())
    return ir_.CreateIsNotNull(type->isVectorTy() ? ir_.CreateOrReduce(bits) : bits);
  Value* some = ir_.getFalse();
  for (unsigned i = 0; i < (type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements());
       ++i)
    some = ir_.CreateOr(any(ir_.CreateExtractValue(bits, i)), some);
  return some;
}

Value* UnwrittenValues::asBits(Value* value) {
  return ir_.CreateBitCast(value, bitsTypeOf(value->getType()));
}

Unwritten UnwrittenValues::settled(Value* bits, Value* provenance, bool isComputed) {
  return {bits, ir_.CreateSelect(any(bits), isComputed ? ir_.CreateOr(provenance, kComputed) : provenance,
                                 ir_.getInt32(0))};
}

Value* UnwrittenValues::largestProvenance(Instruction& instruction) {
  Value* largest = ir_.getInt32(0);
  for (Value* operand : instruction.operand_values()) {
    if (known_.count(operand) == 0) continue;
    Value* own = of(operand).provenance;
    largest = isZero(largest) ? own : ir_.CreateBinaryIntrinsic(Intrinsic::umax, largest, own);
  }
  return largest;
}

// Null unless it only puts bits in other places.
Value* UnwrittenValues::moved(Instruction& instruction) {
  const auto bits = [&](unsigned operand) { return of(instruction.getOperand(operand)).bits; };
  Type* type = bitsTypeOf(instruction.getType());
  if (isa<FreezeInst>(instruction)) return bits(0);
  if (isa<BitCastInst>(instruction)) return ir_.CreateBitCast(bits(0), type);
  if (isa<TruncInst, ZExtInst, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst>(instruction))
    return ir_.CreateZExtOrTrunc(bits(0), type);
  if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    return ir_.CreateShuffleVector(bits(0), bits(1), withDefinedLanes(shuffle->getShuffleMask()));
  if (auto* part = dyn_cast<ExtractValueInst>(&instruction))
    return ir_.CreateExtractValue(bits(0), part->getIndices());
  if (auto* part = dyn_cast<InsertValueInst>(&instruction))
    return ir_.CreateInsertValue(bits(0), bits(1), part->getIndices());
  if (isa<ExtractElementInst>(instruction))
    return ir_.CreateExtractElement(bits(0), instruction.getOperand(1));
  if (isa<InsertElementInst>(instruction))
    return ir_.CreateInsertElement(bits(0), bits(1), instruction.getOperand(2));
  return nullptr;
}

// Null unless some bits of the result are known without others of the operands.
Value* UnwrittenValues::bitwise(Instruction& instruction) {
  if (isa<SExtInst>(instruction))
    return ir_.CreateSExt(of(instruction.getOperand(0)).bits, instruction.getType());
  if (!isa<BinaryOperator>(instruction) || !instruction.getType()->isIntOrIntVectorTy()) return nullptr;
  Value* x = instruction.getOperand(0);
  Value* y = instruction.getOperand(1);
  Value* inX = of(x).bits;
  Value* inY = of(y).bits;
  const auto whole = [&](Value* bits) { return ir_.CreateSExt(ir_.CreateIsNotNull(bits), bits->getType()); };
  const auto carried = [&](Value* bits) { return ir_.CreateOr(bits, ir_.CreateNeg(bits)); };
  // Of those, what both operands may let through.
  const auto passed = [&](Value* bits, Value* byX, Value* byY) { return ir_.CreateAnd({bits, byX, byY}); };
  Value* either = ir_.CreateOr(inX, inY);
  switch (instruction.getOpcode()) {
    case Instruction::And:
      return passed(either, ir_.CreateOr(x, inX), ir_.CreateOr(y, inY));
    case Instruction::Or:
      return passed(either, ir_.CreateOr(ir_.CreateNot(x), inX), ir_.CreateOr(ir_.CreateNot(y), inY));
    case Instruction::Xor:
      return either;
    case Instruction::Add:
    case Instruction::Sub:
      return carried(either);
    case Instruction::Mul:
      return passed(carried(either), whole(ir_.CreateOr(x, inX)), whole(ir_.CreateOr(y, inY)));
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
      return ir_.CreateOr(ir_.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), inX, y), whole(inY));
    default:
      return nullptr;
  }
}

// It is known if it comes out the same whatever the unwritten bits are.
Value* UnwrittenValues::compared(ICmpInst& comparison) {
  Value* x = comparison.getOperand(0);
  Value* y = comparison.getOperand(1);
  Value* inX = of(x).bits;
  Value* inY = of(y).bits;
  if (comparison.isEquality()) {
    Value* either = ir_.CreateOr(inX, inY);
    return ir_.CreateAnd(ir_.CreateIsNotNull(either),
                         ir_.CreateIsNull(ir_.CreateAnd(ir_.CreateXor(x, y), ir_.CreateNot(either))));
  }
  if (comparison.isSigned()) {
    const APInt sign = APInt::getSignMask(x->getType()->getScalarSizeInBits());
    x = ir_.CreateXor(x, sign);
    y = ir_.CreateXor(y, sign);
  }
  const auto lowest = [&](Value* value, Value* bits) { return ir_.CreateAnd(value, ir_.CreateNot(bits)); };
  const CmpInst::Predicate predicate = comparison.getUnsignedPredicate();
  return ir_.CreateXor(ir_.CreateICmp(predicate, lowest(x, inX), ir_.CreateOr(y, inY)),
                       ir_.CreateICmp(predicate, ir_.CreateOr(x, inX), lowest(y, inY)));
}

// One bit spoils its whole component, or the whole result if the shapes differ.
Value* UnwrittenValues::spread(Instruction& instruction) {
  Type* type = bitsTypeOf(instruction.getType());
  Value* spoilt = nullptr;
  for (Value* operand : instruction.operand_values()) {
    if (known_.count(operand) == 0) continue;
    Value* bits = of(operand).bits;
    const bool isAlike = type->isVectorTy() && componentsOf(bits->getType()) == componentsOf(type);
    Value* own = isAlike && bits->getType()->isVectorTy() ? ir_.CreateIsNotNull(bits) : any(bits);
    if (type->isVectorTy() && !own->getType()->isVectorTy())
      own = ir_.CreateVectorSplat(componentsOf(type), own);
    spoilt = spoilt == nullptr ? own : ir_.CreateOr(spoilt, own);
  }
  return ir_.CreateSelect(spoilt, allUnwritten(type), Constant::getNullValue(type));
}

Unwritten UnwrittenValues::selected(SelectInst& choice) {
  Value* condition = choice.getCondition();
  const Unwritten yes = of(choice.getTrueValue());
  const Unwritten no = of(choice.getFalseValue());
  Value* bits = ir_.CreateSelect(condition, yes.bits, no.bits);
  Value* provenance = condition->getType()->isVectorTy()
                          ? ir_.CreateBinaryIntrinsic(Intrinsic::umax, yes.provenance, no.provenance)
                          : ir_.CreateSelect(condition, yes.provenance, no.provenance);
  if (known_.count(condition) == 0) return settled(bits, provenance, false);
  // Bits on which both sides agree do not depend on the condition, as in `false && x`.
  Value* open = allUnwritten(choice.getType());
  if (choice.getType()->isIntOrIntVectorTy() || choice.getType()->isFPOrFPVectorTy())
    open = ir_.CreateOr(
        {ir_.CreateXor(asBits(choice.getTrueValue()), asBits(choice.getFalseValue())), yes.bits, no.bits});
  const Unwritten own = of(condition);
  return settled(
      ir_.CreateSelect(own.bits, open, bits),
      ir_.CreateSelect(ir_.CreateIsNull(own.provenance), provenance, ir_.CreateOr(own.provenance, kComputed)),
      false);
}

Unwritten UnwrittenValues::derive(Instruction& instruction) {
  if (auto* choice = dyn_cast<SelectInst>(&instruction)) return selected(*choice);
  Value* provenance = largestProvenance(instruction);
  if (Value* bits = moved(instruction)) return settled(bits, provenance, false);
  if (Value* bits = bitwise(instruction))
    return settled(bits, provenance, isa<SExtInst>(instruction) || !onlyPacks(instruction));
  auto* comparison = dyn_cast<ICmpInst>(&instruction);
  const bool comparesIntegers =
      comparison != nullptr && comparison->getOperand(0)->getType()->isIntOrIntVectorTy();
  return settled(comparesIntegers ? compared(*comparison) : spread(instruction), provenance, true);
}

}  // namespace zesim::sim::jit

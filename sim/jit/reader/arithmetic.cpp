// Arithmetic, logic and comparisons.
#include "sim/jit/reader/operations.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

const std::map<uint32_t, Instruction::BinaryOps>& binaryOperators() {
  using enum Instruction::BinaryOps;
  static const std::map<uint32_t, Instruction::BinaryOps> table = {{spv::OpIAdd, Add},
                                                                   {spv::OpISub, Sub},
                                                                   {spv::OpIMul, Mul},
                                                                   {spv::OpUDiv, UDiv},
                                                                   {spv::OpSDiv, SDiv},
                                                                   {spv::OpUMod, URem},
                                                                   {spv::OpSRem, SRem},
                                                                   {spv::OpFAdd, FAdd},
                                                                   {spv::OpFSub, FSub},
                                                                   {spv::OpFMul, FMul},
                                                                   {spv::OpFDiv, FDiv},
                                                                   {spv::OpFRem, FRem},
                                                                   {spv::OpBitwiseOr, Or},
                                                                   {spv::OpBitwiseXor, Xor},
                                                                   {spv::OpBitwiseAnd, And},
                                                                   {spv::OpLogicalOr, Or},
                                                                   {spv::OpLogicalAnd, And},
                                                                   {spv::OpShiftLeftLogical, Shl},
                                                                   {spv::OpShiftRightLogical, LShr},
                                                                   {spv::OpShiftRightArithmetic, AShr}};
  return table;
}

const std::map<uint32_t, CmpInst::Predicate>& comparisons() {
  using enum CmpInst::Predicate;
  static const std::map<uint32_t, CmpInst::Predicate> table = {{spv::OpLogicalEqual, ICMP_EQ},
                                                               {spv::OpLogicalNotEqual, ICMP_NE},
                                                               {spv::OpIEqual, ICMP_EQ},
                                                               {spv::OpINotEqual, ICMP_NE},
                                                               {spv::OpPtrEqual, ICMP_EQ},
                                                               {spv::OpPtrNotEqual, ICMP_NE},
                                                               {spv::OpUGreaterThan, ICMP_UGT},
                                                               {spv::OpSGreaterThan, ICMP_SGT},
                                                               {spv::OpUGreaterThanEqual, ICMP_UGE},
                                                               {spv::OpSGreaterThanEqual, ICMP_SGE},
                                                               {spv::OpULessThan, ICMP_ULT},
                                                               {spv::OpSLessThan, ICMP_SLT},
                                                               {spv::OpULessThanEqual, ICMP_ULE},
                                                               {spv::OpSLessThanEqual, ICMP_SLE},
                                                               {spv::OpFOrdEqual, FCMP_OEQ},
                                                               {spv::OpFUnordEqual, FCMP_UEQ},
                                                               {spv::OpFOrdNotEqual, FCMP_ONE},
                                                               {spv::OpFUnordNotEqual, FCMP_UNE},
                                                               {spv::OpFOrdLessThan, FCMP_OLT},
                                                               {spv::OpFUnordLessThan, FCMP_ULT},
                                                               {spv::OpFOrdGreaterThan, FCMP_OGT},
                                                               {spv::OpFUnordGreaterThan, FCMP_UGT},
                                                               {spv::OpFOrdLessThanEqual, FCMP_OLE},
                                                               {spv::OpFUnordLessThanEqual, FCMP_ULE},
                                                               {spv::OpFOrdGreaterThanEqual, FCMP_OGE},
                                                               {spv::OpFUnordGreaterThanEqual, FCMP_UGE}};
  return table;
}

Value* binary(const Operation& o, Instruction::BinaryOps code) {
  using enum Instruction::BinaryOps;
  const bool isFloat = is_contained({FAdd, FSub, FMul, FDiv, FRem}, code);
  const auto rounding = isFloat ? o.scope.decoration(o.id, spv::DecorationFPRoundingMode) : std::nullopt;
  require(!rounding || (*rounding)[0] == spv::FPRoundingModeRTE, Problem::NotSimulated,
          "It has arithmetic that does not round to nearest.");
  Value* left = isFloat ? o.floats(0) : o.integers(0);
  if (!Instruction::isShift(code)) return o.ir.CreateBinOp(code, left, o.of(left->getType(), 1));
  // The count may have another width.
  Value* count = o.integers(1);
  valid(count->getType()->getWithNewType(left->getType()->getScalarType()) == left->getType(),
        "A shift's operands differ in length.");
  return o.ir.CreateBinOp(code, left, o.ir.CreateZExtOrTrunc(count, left->getType()));
}

Value* compare(const Operation& o, CmpInst::Predicate predicate) {
  Value* left = CmpInst::isFPPredicate(predicate)       ? o.floats(0)
                : o[0]->getType()->isPtrOrPtrVectorTy() ? o[0]
                                                        : o.integers(0);
  return o.ir.CreateCmp(predicate, left, o.of(left->getType(), 1));
}

// A remainder with the divisor's sign.
Value* modulo(const Operation& o) {
  Builder& ir = o.ir;
  const bool isFloat = o.words.op == spv::OpFMod;
  Value* rest = binary(o, isFloat ? Instruction::FRem : Instruction::SRem);
  Value* zero = Constant::getNullValue(rest->getType());
  const auto isNegative = [&](Value* x) {
    return ir.CreateCmp(isFloat ? CmpInst::FCMP_OLT : CmpInst::ICMP_SLT, x, zero);
  };
  Value* isOpposite = ir.CreateXor(isNegative(rest), isNegative(o[1]));
  return ir.CreateSelect(
      ir.CreateAnd(ir.CreateCmp(isFloat ? CmpInst::FCMP_ONE : CmpInst::ICMP_NE, rest, zero), isOpposite),
      ir.CreateBinOp(isFloat ? Instruction::FAdd : Instruction::Add, rest, o[1]), rest);
}

// The low and the high half of a result of twice the width. A borrow is 1, not all ones.
Value* extended(const Operation& o, Instruction::BinaryOps code) {
  Builder& ir = o.ir;
  Type* half = o.integers(0)->getType();
  valid(o.type()->isStructTy() && o.type()->subtypes().equals({half, half}),
        "The result is not a pair of its operands' type.");
  const auto wide = [&](size_t index) {
    return ir.CreateIntCast(o.of(half, index), half->getExtendedType(), o.words.op == spv::OpSMulExtended);
  };
  Value* whole = ir.CreateBinOp(code, wide(0), wide(1));
  Value* high = ir.CreateTrunc(ir.CreateLShr(whole, half->getScalarSizeInBits()), half);
  return ir.CreateInsertValue(
      ir.CreateInsertValue(Constant::getNullValue(o.type()), ir.CreateTrunc(whole, half), 0),
      code == Instruction::Sub ? ir.CreateAnd(high, 1) : high, 1);
}

Value* timesScalar(const Operation& o) {
  const auto* vector = dyn_cast<FixedVectorType>(o.type());
  valid(vector != nullptr, "The result is not a vector.");
  Value* factor = o.ir.CreateVectorSplat(vector->getNumElements(), o.of(vector->getElementType(), 1));
  if (o.result.isBf16 || o.type()->isFPOrFPVectorTy()) {
    std::ignore = o.floats(0);  // refuses bf16
    return o.ir.CreateFMul(o.of(o.type(), 0), factor);
  }
  valid(o.type()->isIntOrIntVectorTy(), "The result does not hold numbers.");
  return o.ir.CreateMul(o.of(o.type(), 0), factor);
}

Value* distance(const Operation& o) {
  valid(o.type()->isIntegerTy(), "The result is not an integer.");
  Type* element = o.typeAt(0).pointee == 0 ? o.ir.getInt8Ty() : o.scope.pointeeOf(o.typeAt(0));
  const auto address = [&](size_t index) { return o.ir.CreatePtrToInt(o.pointer(index), o.ir.getInt64Ty()); };
  const uint64_t step = o.scope.bytesOf(element);
  return o.ir.CreateSExtOrTrunc(
      o.ir.CreateSDiv(o.ir.CreateSub(address(0), address(1)), o.ir.getInt64(std::max<uint64_t>(step, 1))),
      o.type());
}

}  // namespace

Translated translateArithmetic(const Operation& o) {
  if (const auto found = binaryOperators().find(o.words.op); found != binaryOperators().end())
    return binary(o, found->second);
  if (const auto found = comparisons().find(o.words.op); found != comparisons().end())
    return compare(o, found->second);
  switch (o.words.op) {
    case spv::OpSNegate:
      return o.ir.CreateNeg(o.integers(0));
    case spv::OpFNegate:
      return o.ir.CreateFNeg(o.floats(0));
    case spv::OpNot:
    case spv::OpLogicalNot:
      return o.ir.CreateNot(o.integers(0));
    case spv::OpSMod:
    case spv::OpFMod:
      return modulo(o);
    case spv::OpIAddCarry:
      return extended(o, Instruction::Add);
    case spv::OpISubBorrow:
      return extended(o, Instruction::Sub);
    case spv::OpUMulExtended:
    case spv::OpSMulExtended:
      return extended(o, Instruction::Mul);
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar:
      return timesScalar(o);
    case spv::OpPtrDiff:
      return distance(o);
    case spv::OpSelect:
      valid(SelectInst::areInvalidOperands(o[0], o[1], o[2]) == nullptr, "An operand has the wrong type.");
      return o.ir.CreateSelect(o[0], o[1], o[2]);
    default:
      return std::nullopt;
  }
}

}  // namespace zesim::sim::jit

// Conversions that saturate, or round in a given direction.
#include "sim/jit/compiler/built_ins/built_in.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

Rounding roundingOf(Call c, Rounding otherwise) {
  const StringRef mode = StringRef(c.suffix).take_back(4);
  using enum Rounding;
  return mode == "_rte"   ? Nearest
         : mode == "_rtz" ? TowardsZero
         : mode == "_rtp" ? Up
         : mode == "_rtn" ? Down
                          : otherwise;
}

// Without saturation, a float out of range may give anything.
Value* floatToInteger(Call c, bool isSigned) {
  constexpr std::array kRoundings = {Intrinsic::rint, Intrinsic::trunc, Intrinsic::ceil, Intrinsic::floor};
  Value* whole = c.intrinsic(kRoundings[static_cast<size_t>(roundingOf(c, Rounding::TowardsZero))], {c[0]});
  return c.ir.CreateIntrinsic(isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
                              {c.type, whole->getType()}, {whole});
}

Value* integerToInteger(Call c, bool isSigned) {
  return StringRef(c.suffix).contains("_sat") ? saturate(c, c[0], isSigned, isSigned)
                                              : c.ir.CreateIntCast(c[0], c.type, isSigned);
}

Value* toFloat(IRBuilder<>& ir, Value* from, Type* type, bool isSigned) {
  if (!from->getType()->isIntOrIntVectorTy()) return ir.CreateFPCast(from, type);
  return isSigned ? ir.CreateSIToFP(from, type) : ir.CreateUIToFP(from, type);
}

// Of an f32, rounded to even.
Value* leadingBits(IRBuilder<>& ir, Value* x, unsigned dropped) {
  Value* bits = ir.CreateBitCast(x, x->getType()->getWithNewType(ir.getInt32Ty()));
  Value* toEven = ir.CreateAdd(ir.CreateAnd(ir.CreateLShr(bits, dropped), 1),
                               ConstantInt::get(bits->getType(), (1U << (dropped - 1)) - 1));
  return ir.CreateLShr(ir.CreateAdd(bits, toEven), dropped);
}

}  // namespace

Value* floatToBf16(IRBuilder<>& ir, Value* x) {
  Type* type = x->getType()->getWithNewType(ir.getInt16Ty());
  return ir.CreateSelect(ir.CreateFCmpUNO(x, x), ConstantInt::get(type, 0x7fc0),
                         ir.CreateTrunc(leadingBits(ir, x, 16), type));
}

Value* bf16ToFloat(IRBuilder<>& ir, Value* bits) {
  return ir.CreateBitCast(ir.CreateShl(ir.CreateZExt(bits, bits->getType()->getExtendedType()), 16),
                          bits->getType()->getWithNewType(ir.getFloatTy()));
}

Value* saturate(Call c, Value* from, bool fromSigned, bool toSigned) {
  const unsigned bits = c.type->getScalarSizeInBits();
  const unsigned wideBits = 2 * std::max(bits, std::min(from->getType()->getScalarSizeInBits(), 64U));
  Type* wide = c.type->getWithNewBitWidth(wideBits);
  Value* value = c.ir.CreateIntCast(from, wide, fromSigned);
  const APInt lowest = toSigned ? APInt::getSignedMinValue(bits).sext(wideBits) : APInt(wideBits, 0);
  const APInt highest = (toSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)).zext(wideBits);
  if (fromSigned) value = c.intrinsic(Intrinsic::smax, {value, ConstantInt::get(wide, lowest)});
  return c.ir.CreateTrunc(
      c.intrinsic(fromSigned ? Intrinsic::smin : Intrinsic::umin, {value, ConstantInt::get(wide, highest)}),
      c.type);
}

Value* neighbour(IRBuilder<>& ir, Value* x, Value* up) {
  Type* type = x->getType();
  Type* integers = type->getWithNewType(ir.getIntNTy(type->getScalarSizeInBits()));
  Value* zero = Constant::getNullValue(type);
  // From either zero the step goes outwards.
  Value* start =
      ir.CreateSelect(ir.CreateFCmpOEQ(x, zero), ir.CreateSelect(up, zero, ir.CreateFNeg(zero)), x);
  Value* bits = ir.CreateBitCast(start, integers);
  Value* outwards = ir.CreateSelect(ir.CreateIsNeg(bits), Constant::getAllOnesValue(integers),
                                    ConstantInt::get(integers, 1));
  return ir.CreateBitCast(ir.CreateAdd(bits, ir.CreateSelect(up, outwards, ir.CreateNeg(outwards))), type);
}

// To nearest, and then one step back if that went the wrong way.
Value* convertToFloat(Call c, Value* from, Type* type, Rounding rounding, bool isSigned) {
  IRBuilder<>& ir = c.ir;
  Value* nearest = toFloat(ir, from, type, isSigned);
  if (rounding == Rounding::Nearest) return nearest;
  const auto exactly = [&](Value* value) {
    if (value->getType()->isHalfTy()) value = ir.CreateFPExt(value, ir.getFloatTy());
    return toFloat(ir, value, Type::getX86_FP80Ty(ir.getContext()), isSigned);
  };
  return c.eachComponent(type, [&](unsigned i) {
    Value* rounded = c.component(nearest, i);
    Value* exact = exactly(c.component(from, i));
    Value* up = rounding == Rounding::TowardsZero
                    ? ir.CreateFCmpOLT(exact, Constant::getNullValue(exact->getType()))
                    : ir.getInt1(rounding == Rounding::Up);
    Value* overshot = ir.CreateSelect(up, ir.CreateFCmpOLT(exactly(rounded), exact),
                                      ir.CreateFCmpOGT(exactly(rounded), exact));
    return ir.CreateSelect(overshot, neighbour(ir, rounded, up), rounded);
  });
}

void addConversions(Lowerings& table) {
  table["ConvertFToS"] = [](Call c) { return floatToInteger(c, true); };
  table["ConvertFToU"] = [](Call c) { return floatToInteger(c, false); };
  table["FConvert"] = table["ConvertSToF"] = [](Call c) {
    return convertToFloat(c, c[0], c.type, roundingOf(c, Rounding::Nearest));
  };
  table["ConvertUToF"] = [](Call c) {
    return convertToFloat(c, c[0], c.type, roundingOf(c, Rounding::Nearest), false);
  };
  table["SConvert"] = [](Call c) { return integerToInteger(c, true); };
  table["UConvert"] = [](Call c) { return integerToInteger(c, false); };
  table["SatConvertSToU"] = [](Call c) { return saturate(c, c[0], true, false); };
  table["SatConvertUToS"] = [](Call c) { return saturate(c, c[0], false, true); };
  table["ConvertBF16ToFINTEL"] = [](Call c) { return bf16ToFloat(c.ir, c[0]); };
  table["ConvertFToBF16INTEL"] = [](Call c) { return floatToBf16(c.ir, c[0]); };
  table["RoundFToTF32INTEL"] = [](Call c) {
    constexpr unsigned kDropped = 13;
    return c.ir.CreateSelect(
        c.ir.CreateFCmpUNO(c[0], c[0]), c[0],
        c.ir.CreateBitCast(c.ir.CreateShl(leadingBits(c.ir, c[0], kDropped), kDropped), c.type));
  };
}

}  // namespace zesim::sim::jit

// OpenCL's functions on integers, and those that pick bits or components of any type.
#include "sim/jit/compiler/built_ins/built_in.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

unsigned bitsOf(const Value* value) { return value->getType()->getScalarSizeInBits(); }

Value* asBits(Call c, Value* value) {
  return c.ir.CreateBitCast(value, value->getType()->getWithNewType(c.ir.getIntNTy(bitsOf(value))));
}

// The functions whose names start with s_ or u_.
template <bool Signed>
void addFamily(Lowerings& table) {
  static constexpr auto kMin = Signed ? Intrinsic::smin : Intrinsic::umin;
  static constexpr auto kMax = Signed ? Intrinsic::smax : Intrinsic::umax;
  // With twice the bits, nothing overflows.
  static constexpr auto wide = [](Call c, size_t index) {
    return c.ir.CreateIntCast(c[index], c[index]->getType()->getExtendedType(), Signed);
  };
  static constexpr auto product = [](Call c) { return c.ir.CreateMul(wide(c, 0), wide(c, 1)); };
  static constexpr auto shifted = [](Call c, Value* value, unsigned bits) {
    return c.ir.CreateTrunc(c.ir.CreateLShr(value, bits), c.type);
  };
  const auto add = [&](const std::string& name, Lowering lowering) {
    table[(Signed ? "ocl_s_" : "ocl_u_") + name] = std::move(lowering);
  };

  add("abs", [](Call c) { return Signed ? c.intrinsic(Intrinsic::abs, {c[0], c.ir.getFalse()}) : c[0]; });
  add("abs_diff", [](Call c) {
    return c.ir.CreateSub(c.intrinsic(kMax, {c[0], c[1]}), c.intrinsic(kMin, {c[0], c[1]}));
  });
  add("min", [](Call c) { return c.intrinsic(kMin, {c[0], c[1]}); });
  add("max", [](Call c) { return c.intrinsic(kMax, {c[0], c[1]}); });
  add("clamp", [](Call c) { return c.intrinsic(kMin, {c.intrinsic(kMax, {c[0], c[1]}), c[2]}); });
  add("add_sat", [](Call c) {
    return c.intrinsic(Signed ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, {c[0], c[1]});
  });
  add("sub_sat", [](Call c) {
    return c.intrinsic(Signed ? Intrinsic::ssub_sat : Intrinsic::usub_sat, {c[0], c[1]});
  });
  add("hadd", [](Call c) { return shifted(c, c.ir.CreateAdd(wide(c, 0), wide(c, 1)), 1); });
  add("rhadd", [](Call c) { return shifted(c, c.ir.CreateSub(wide(c, 0), c.ir.CreateNot(wide(c, 1))), 1); });
  add("mul_hi", [](Call c) { return shifted(c, product(c), bitsOf(c[0])); });
  add("mad_hi", [](Call c) { return c.ir.CreateAdd(shifted(c, product(c), bitsOf(c[0])), c[2]); });
  add("mul24", [](Call c) { return c.ir.CreateMul(c[0], c[1]); });
  add("mad24", [](Call c) { return c.ir.CreateAdd(c.ir.CreateMul(c[0], c[1]), c[2]); });
  add("mad_sat", [](Call c) { return saturate(c, c.ir.CreateAdd(product(c), wide(c, 2)), Signed, Signed); });
  add("upsample", [](Call c) {
    return c.ir.CreateOr(c.ir.CreateShl(wide(c, 0), bitsOf(c[0])), c.ir.CreateZExt(c[1], c.type));
  });
}

Value* shuffleVector(Call c) {
  const unsigned count = componentsOf(c[0]->getType());
  return c.eachComponent(c.type, [&](unsigned i) {
    Value* choice = c.component(c.operands.back(), i);
    const auto from = [&](size_t operand) {
      return c.ir.CreateExtractElement(c[operand], c.ir.CreateAnd(choice, count - 1));
    };
    return c.operands.size() == 2
               ? from(0)
               : c.ir.CreateSelect(c.ir.CreateIsNull(c.ir.CreateAnd(choice, count)), from(0), from(1));
  });
}

// Ones in as many low bits as that operand counts.
Value* lowBits(Call c, size_t count) {
  Type* wide = c.ir.getInt128Ty();
  Value* one = ConstantInt::get(wide, 1);
  return c.ir.CreateTrunc(
      c.ir.CreateSub(c.ir.CreateShl(one, c.ir.CreateAnd(c.ir.CreateZExt(c[count], wide), 127)), one),
      c.type->getScalarType());
}

Value* offsetOfField(Call c, size_t offset) {
  return c.ir.CreateAnd(c.ir.CreateZExtOrTrunc(c[offset], c.type->getScalarType()),
                        c.type->getScalarSizeInBits() - 1);
}

void addBitFields(Lowerings& table) {
  table["BitFieldInsert"] = [](Call c) {
    Value* mask = c.ir.CreateShl(lowBits(c, 3), offsetOfField(c, 2));
    return c.eachComponent(c.type, [&](unsigned i) {
      return c.ir.CreateOr(c.ir.CreateAnd(c.component(c[0], i), c.ir.CreateNot(mask)),
                           c.ir.CreateAnd(c.ir.CreateShl(c.component(c[1], i), offsetOfField(c, 2)), mask));
    });
  };
  table["BitFieldUExtract"] = table["BitFieldSExtract"] = [](Call c) {
    Value* mask = lowBits(c, 2);
    Value* sign = c.ir.CreateXor(mask, c.ir.CreateLShr(mask, 1));
    return c.eachComponent(c.type, [&](unsigned i) {
      Value* field = c.ir.CreateAnd(c.ir.CreateLShr(c.component(c[0], i), offsetOfField(c, 1)), mask);
      return c.name == "BitFieldUExtract" ? field : c.ir.CreateSub(c.ir.CreateXor(field, sign), sign);
    });
  };
}

// A scalar operand holds four bytes.
Value* integerDot(Call c, bool firstSigned, bool secondSigned) {
  const auto factor = [&](size_t operand, bool isSigned) {
    Value* vector = c[operand]->getType()->isVectorTy()
                        ? c[operand]
                        : c.ir.CreateBitCast(c[operand], FixedVectorType::get(c.ir.getInt8Ty(), 4));
    return c.ir.CreateIntCast(vector, vector->getType()->getWithNewType(c.type), isSigned);
  };
  Value* sum = c.ir.CreateAddReduce(c.ir.CreateMul(factor(0, firstSigned), factor(1, secondSigned)));
  return c.name.ends_with("AccSat")
             ? c.intrinsic(firstSigned ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, {sum, c[2]})
             : sum;
}

}  // namespace

void addIntegerFunctions(Lowerings& table) {
  addFamily<true>(table);
  addFamily<false>(table);
  addBitFields(table);
  table["SDot"] = table["SDotAccSat"] = [](Call c) { return integerDot(c, true, true); };
  table["UDot"] = table["UDotAccSat"] = [](Call c) { return integerDot(c, false, false); };
  table["SUDot"] = table["SUDotAccSat"] = [](Call c) { return integerDot(c, true, false); };
  table["ocl_clz"] = [](Call c) { return c.intrinsic(Intrinsic::ctlz, {c[0], c.ir.getFalse()}); };
  table["ocl_ctz"] = [](Call c) { return c.intrinsic(Intrinsic::cttz, {c[0], c.ir.getFalse()}); };
  table["BitCount"] = table["ocl_popcount"] = [](Call c) {
    return c.ir.CreateZExtOrTrunc(c.intrinsic(Intrinsic::ctpop, {c[0]}), c.type);
  };
  table["BitReverse"] = [](Call c) { return c.intrinsic(Intrinsic::bitreverse, {c[0]}); };
  table["ocl_rotate"] = [](Call c) { return c.intrinsic(Intrinsic::fshl, {c[0], c[0], c[1]}); };
  table["Any"] = [](Call c) {
    return c.fromTruth(c[0]->getType()->isVectorTy() ? c.ir.CreateOrReduce(c.truth(0)) : c.truth(0));
  };
  table["All"] = [](Call c) {
    return c.fromTruth(c[0]->getType()->isVectorTy() ? c.ir.CreateAndReduce(c.truth(0)) : c.truth(0));
  };
  // A vector's components are chosen by their highest bits.
  table["ocl_select"] = [](Call c) {
    return c.ir.CreateSelect(c.type->isVectorTy() ? c.ir.CreateIsNeg(c[2]) : c.truth(2), c[1], c[0]);
  };
  table["ocl_bitselect"] = [](Call c) {
    Value* differences = c.ir.CreateAnd(c.ir.CreateXor(asBits(c, c[0]), asBits(c, c[1])), asBits(c, c[2]));
    return c.ir.CreateBitCast(c.ir.CreateXor(asBits(c, c[0]), differences), c.type);
  };
  table["ocl_shuffle"] = table["ocl_shuffle2"] = shuffleVector;
  table["ExpectKHR"] = [](Call c) { return c[0]; };
  table["AssumeTrueKHR"] = [](Call /*unused*/) { return nullptr; };
}

}  // namespace zesim::sim::jit

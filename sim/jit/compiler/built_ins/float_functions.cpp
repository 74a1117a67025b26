// OpenCL's maths, common, geometric and relational functions on floats.
#include <numbers>

#include "sim/jit/common/host_math.h"
#include "sim/jit/compiler/built_ins/built_in.h"

namespace zesim::sim::jit {
namespace {

using namespace llvm;

Value* widen(Call c, Value* value) {
  Type* wide = value->getType()->getWithNewType(c.ir.getDoubleTy());
  return value->getType()->isIntOrIntVectorTy() ? c.ir.CreateSIToFP(value, wide)
                                                : c.ir.CreateFPExt(value, wide);
}

Value* onHost(Call c, std::string_view name, Type* result) {
  return c.eachComponent(result, [&](unsigned i) {
    const bool hasSecond = c.operands.size() > 1 && !c[1]->getType()->isPointerTy();
    Value* x = widen(c, c.component(c[0], i));
    CallInst* call = c.item.call(kMathSymbol + std::string(name), c.ir.getDoubleTy(),
                                 {x, hasSecond ? widen(c, c.component(c[1], i)) : x});
    call->setDoesNotAccessMemory();
    Type* scalar = result->getScalarType();
    return scalar->isIntegerTy()
               ? c.ir.CreateIntrinsic(Intrinsic::fptosi_sat, {scalar, call->getType()}, {call})
               : c.ir.CreateFPTrunc(call, scalar);
  });
}

void addHostFunction(Lowerings& table, std::string_view name) {
  const std::string_view base = name.substr(0, name.find('.'));
  const bool stores = base != name;
  table["ocl_" + std::string(base)] = [=](Call c) {
    if (stores) {
      const bool storesFloat = base == "modf" || base == "sincos";
      c.ir.CreateStore(onHost(c, name, storesFloat ? c.type : c.type->getWithNewType(c.ir.getInt32Ty())),
                       c.operands.back());
    }
    return onHost(c, base, c.type);
  };
}

// In line and on whole vectors, since softmax spends its time here. It is within 2 ulp.
Value* exponential(Call c) {
  if (!c.type->getScalarType()->isFloatTy()) return onHost(c, "exp", c.type);
  IRBuilder<>& ir = c.ir;
  const auto multiplyAdd = [&](Value* a, Value* b, Value* sum) {
    return c.intrinsic(Intrinsic::fmuladd, {a, b, sum});
  };
  Value* x = ir.CreateSelect(ir.CreateFCmpOLT(c[0], c.real(-104)), c.real(-104), c[0]);
  x = ir.CreateSelect(ir.CreateFCmpOGT(x, c.real(89)), c.real(89), x);
  // Adding this rounds to a whole number, which is then in the low bits.
  Value* shifter = c.real(0x1.8p23);
  Value* shifted = multiplyAdd(x, c.real(std::numbers::log2e), shifter);
  Value* turns = ir.CreateFSub(shifted, shifter);
  constexpr double kLn2High = 0x1.63p-1;
  Value* rest =
      multiplyAdd(turns, c.real(kLn2High - std::numbers::ln2), multiplyAdd(turns, c.real(-kLn2High), x));
  double coefficient = 1.0 / 5040;
  Value* series = c.real(coefficient);
  for (int power = 7; power > 0; --power) series = multiplyAdd(series, rest, c.real(coefficient *= power));
  // In two steps, so that results reach both infinity and the subnormals.
  Type* integers = c.type->getWithNewType(ir.getInt32Ty());
  const auto powerOfTwo = [&](Value* exponent) {
    return ir.CreateBitCast(ir.CreateShl(ir.CreateAdd(exponent, ConstantInt::get(integers, 127)), 23),
                            c.type);
  };
  Value* exponent = ir.CreateSub(ir.CreateBitCast(shifted, integers), ir.CreateBitCast(shifter, integers));
  Value* half = ir.CreateAShr(exponent, 1);
  return ir.CreateFMul(ir.CreateFMul(series, powerOfTwo(half)), powerOfTwo(ir.CreateSub(exponent, half)));
}

// Some functions take a scalar beside vectors.
Value* spread(Call c, size_t index) {
  return c[index]->getType() == c.type ? c[index] : c.ir.CreateVectorSplat(componentsOf(c.type), c[index]);
}

Value* clamp(Call c, Value* x, Value* low, Value* high) {
  return c.ir.CreateMinNum(c.ir.CreateMaxNum(x, low), high);
}

Value* dot(Call c, Value* a, Value* b) {
  Value* products = c.ir.CreateFMul(a, b);
  Value* sum = c.component(products, 0);
  for (unsigned i = 1; i < componentsOf(a->getType()); ++i)
    sum = c.ir.CreateFAdd(sum, c.component(products, i));
  return sum;
}

// The vector in f64, and the factor by which it has shrunk, so that its squares stay within range. The factor
// is a power of two, which changes no digit.
std::pair<Value*, Value*> scaledForSquares(Call c, Value* x) {
  IRBuilder<>& ir = c.ir;
  const auto number = [&](double value) { return ConstantFP::get(ir.getDoubleTy(), value); };
  if (!x->getType()->getScalarType()->isDoubleTy()) return {widen(c, x), number(1)};
  Value* largest = number(0);
  for (unsigned i = 0; i < componentsOf(x->getType()); ++i)
    largest = ir.CreateMaxNum(largest, c.intrinsic(Intrinsic::fabs, {c.component(x, i)}));
  Value* factor = ir.CreateSelect(
      ir.CreateFCmpOGT(largest, number(0x1p500)), number(0x1p600),
      ir.CreateSelect(ir.CreateFCmpOLT(largest, number(0x1p-400)), number(0x1p-700), number(1)));
  return {c.eachComponent(x->getType(), [&](unsigned i) { return ir.CreateFDiv(c.component(x, i), factor); }),
          factor};
}

Value* plainLength(Call c, Value* x) { return c.intrinsic(Intrinsic::sqrt, {dot(c, x, x)}); }

Value* wideLength(Call c, Value* x) {
  const auto [scaled, factor] = scaledForSquares(c, x);
  return c.ir.CreateFMul(plainLength(c, scaled), factor);
}

Value* magnitude(Call c) { return c.intrinsic(Intrinsic::fabs, {c[0]}); }
Value* infinity(Call c) { return ConstantFP::getInfinity(c[0]->getType()); }

Value* normalize(Call c) {
  // Beside an infinite component, the finite ones count as 0.
  Value* isInfinite = c.ir.CreateFCmpOEQ(magnitude(c), infinity(c));
  Value* direction = c.ir.CreateSelect(isInfinite, c.intrinsic(Intrinsic::copysign, {c.real(1), c[0]}),
                                       c.ir.CreateFMul(c[0], c.real(0)));
  Value* x =
      c.ir.CreateSelect(c.type->isVectorTy() ? c.ir.CreateOrReduce(isInfinite) : isInfinite, direction, c[0]);
  x = scaledForSquares(c, x).first;
  Value* length = plainLength(c, x);
  length = c.ir.CreateSelect(c.ir.CreateFCmpOEQ(length, ConstantFP::get(length->getType(), 0)),
                             ConstantFP::get(length->getType(), 1), length);
  return c.eachComponent(c.type, [&](unsigned i) {
    return c.ir.CreateFPTrunc(c.ir.CreateFDiv(c.component(x, i), length), c.type->getScalarType());
  });
}

Value* cross(Call c) {
  const auto term = [&](unsigned a, unsigned b) {
    return c.ir.CreateFMul(c.component(c[0], a % 3), c.component(c[1], b % 3));
  };
  return c.eachComponent(c.type, [&](unsigned i) -> Value* {
    return i < 3 ? c.ir.CreateFSub(term(i + 1, i + 2), term(i + 2, i + 1))
                 : Constant::getNullValue(c.type->getScalarType());
  });
}

Value* fraction(Call c) {
  Value* floor = c.intrinsic(Intrinsic::floor, {c[0]});
  c.ir.CreateStore(floor, c[1]);
  Value* rest = c.ir.CreateFSub(c[0], floor);
  rest = c.ir.CreateSelect(c.ir.CreateFCmpOGE(rest, c.real(1)), neighbour(c.ir, c.real(1), c.ir.getFalse()),
                           rest);
  return c.ir.CreateSelect(c.ir.CreateFCmpOEQ(magnitude(c), infinity(c)),
                           c.intrinsic(Intrinsic::copysign, {c.real(0), c[0]}), rest);
}

Value* smoothStep(Call c) {
  IRBuilder<>& ir = c.ir;
  Value* t =
      clamp(c, ir.CreateFDiv(ir.CreateFSub(c[2], spread(c, 0)), ir.CreateFSub(spread(c, 1), spread(c, 0))),
            c.real(0), c.real(1));
  return ir.CreateFMul(ir.CreateFMul(t, t), ir.CreateFSub(c.real(3), ir.CreateFAdd(t, t)));
}

Value* sign(Call c) {
  Value* zeroOrNan = c.ir.CreateSelect(c.ir.CreateFCmpUNO(c[0], c[0]), c.real(0), c[0]);
  return c.ir.CreateSelect(c.ir.CreateFCmpONE(c[0], c.real(0)),
                           c.intrinsic(Intrinsic::copysign, {c.real(1), c[0]}), zeroOrNan);
}

Value* nextAfter(Call c) {
  Value* step = c.ir.CreateSelect(c.ir.CreateFCmpOEQ(c[0], c[1]), c[1],
                                  neighbour(c.ir, c[0], c.ir.CreateFCmpOLT(c[0], c[1])));
  return c.ir.CreateSelect(c.ir.CreateFCmpUNO(c[0], c[1]), ConstantFP::getNaN(c.type), step);
}

void addRelations(Lowerings& table) {
  table["IsNan"] = [](Call c) { return c.fromTruth(c.ir.CreateFCmpUNO(c[0], c[0])); };
  table["IsInf"] = [](Call c) { return c.fromTruth(c.ir.CreateFCmpOEQ(magnitude(c), infinity(c))); };
  table["IsFinite"] = [](Call c) { return c.fromTruth(c.ir.CreateFCmpOLT(magnitude(c), infinity(c))); };
  table["IsNormal"] = [](Call c) {
    Type* type = c[0]->getType();
    Value* smallest =
        ConstantFP::get(type, APFloat::getSmallestNormalized(type->getScalarType()->getFltSemantics()));
    return c.fromTruth(c.ir.CreateAnd(c.ir.CreateFCmpOGE(magnitude(c), smallest),
                                      c.ir.CreateFCmpOLT(magnitude(c), infinity(c))));
  };
  table["SignBitSet"] = [](Call c) {
    Type* bits = c[0]->getType()->getWithNewType(c.ir.getIntNTy(c[0]->getType()->getScalarSizeInBits()));
    return c.fromTruth(c.ir.CreateIsNeg(c.ir.CreateBitCast(c[0], bits)));
  };
  table["LessOrGreater"] = [](Call c) { return c.fromTruth(c.ir.CreateFCmpONE(c[0], c[1])); };
  table["Ordered"] = [](Call c) { return c.fromTruth(c.ir.CreateFCmpORD(c[0], c[1])); };
  table["Unordered"] = [](Call c) { return c.fromTruth(c.ir.CreateFCmpUNO(c[0], c[1])); };
}

}  // namespace

void addFloatFunctions(Lowerings& table) {
  // The row that stores comes second, and takes the place of the first.
  for (const HostFunction& function : hostFunctions()) addHostFunction(table, function.name);
  namespace I = Intrinsic;
  for (const auto& row : std::to_array<std::pair<std::string, I::ID>>({{"fabs", I::fabs},
                                                                       {"ceil", I::ceil},
                                                                       {"floor", I::floor},
                                                                       {"trunc", I::trunc},
                                                                       {"rint", I::rint},
                                                                       {"round", I::round},
                                                                       {"sqrt", I::sqrt},
                                                                       {"fma", I::fma},
                                                                       {"mad", I::fmuladd},
                                                                       {"copysign", I::copysign},
                                                                       {"fmin", I::minnum},
                                                                       {"fmax", I::maxnum},
                                                                       {"fmin_common", I::minnum},
                                                                       {"fmax_common", I::maxnum}})) {
    table["ocl_" + row.first] = [id = row.second](Call c) {
      std::vector<Value*> operands = {c[0]};
      for (size_t i = 1; i < c.operands.size(); ++i) operands.push_back(spread(c, i));
      return c.intrinsic(id, operands);
    };
  }
  table["ocl_exp"] = exponential;
  table["ocl_divide"] = [](Call c) { return c.ir.CreateFDiv(c[0], c[1]); };
  table["ocl_recip"] = [](Call c) { return c.ir.CreateFDiv(c.real(1), c[0]); };
  table["ocl_rsqrt"] = [](Call c) {
    return c.ir.CreateFDiv(c.real(1), c.intrinsic(Intrinsic::sqrt, {c[0]}));
  };
  table["ocl_fract"] = fraction;
  table["ocl_nan"] = [](Call c) { return ConstantFP::getNaN(c.type); };
  table["ocl_nextafter"] = nextAfter;
  table["ocl_fclamp"] = [](Call c) { return clamp(c, c[0], spread(c, 1), spread(c, 2)); };
  table["ocl_degrees"] = [](Call c) { return c.ir.CreateFMul(c[0], c.real(180 / std::numbers::pi)); };
  table["ocl_radians"] = [](Call c) { return c.ir.CreateFMul(c[0], c.real(std::numbers::pi / 180)); };
  table["ocl_mix"] = [](Call c) {
    return c.ir.CreateFAdd(c[0], c.ir.CreateFMul(c.ir.CreateFSub(c[1], c[0]), spread(c, 2)));
  };
  table["ocl_step"] = [](Call c) {
    return c.ir.CreateSelect(c.ir.CreateFCmpOLT(c[1], spread(c, 0)), c.real(0), c.real(1));
  };
  table["ocl_smoothstep"] = smoothStep;
  table["ocl_sign"] = sign;
  table["Dot"] = [](Call c) { return dot(c, c[0], c[1]); };
  table["ocl_cross"] = cross;
  table["ocl_fast_length"] =
      table["ocl_length"] = [](Call c) { return c.ir.CreateFPTrunc(wideLength(c, c[0]), c.type); };
  table["ocl_fast_distance"] = table["ocl_distance"] = [](Call c) {
    return c.ir.CreateFPTrunc(wideLength(c, c.ir.CreateFSub(c[0], c[1])), c.type);
  };
  table["ocl_fast_normalize"] = table["ocl_normalize"] = normalize;
  for (const std::string name : {"cos", "divide", "exp", "exp2", "exp10", "log", "log2", "log10", "powr",
                                 "recip", "rsqrt", "sin", "sqrt", "tan"})
    table["ocl_native_" + name] = table["ocl_half_" + name] = table.at("ocl_" + name);
  addRelations(table);
}

}  // namespace zesim::sim::jit

#include <cmath>
#include <functional>
#include <utility>

#include "sim/graph/ops/elementwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/graph/ops/elementwise_table.cpp"
#include <hwy/foreach_target.h>

#include "sim/graph/compute/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace zesim::sim::HWY_NAMESPACE {
namespace {

template <typename Result, typename... Inputs>
constexpr auto indicesOf(Result (* /*function*/)(Inputs...)) {
  return std::index_sequence_for<Inputs...>();
}

template <auto Function, size_t... Input>
HWY_INLINE void eachVector(const float* const* in, float* out, size_t length,
                           std::index_sequence<Input...> /*all*/) {
  const std::array arrays = {in[Input]...};
  forEachVector(length, [&](size_t i, size_t count) ZESIM_INLINED {
    store(Function(load(arrays[Input] + i, count, 1)...), out + i, count);
  });
}

// The loop of a function of vectors.
template <auto Function>
void vectors(const float* const* in, float* out, size_t length) {
  eachVector<Function>(in, out, length, indicesOf(Function));
}

// The loops of a function of one, two or three numbers.
template <typename T, auto Function>
void scalars(const T* const* in, T* out, size_t length) {
  for (size_t i = 0; i < length; ++i) {
    if constexpr (requires { Function(T{}); }) {
      out[i] = static_cast<T>(Function(in[0][i]));
    } else if constexpr (requires { Function(T{}, T{}); }) {
      out[i] = static_cast<T>(Function(in[0][i], in[1][i]));
    } else {
      out[i] = static_cast<T>(Function(in[0][i], in[1][i], in[2][i]));
    }
  }
}
template <auto Function>
constexpr ElementLoop<float> kFloats = scalars<float, Function>;
template <auto Function>
constexpr ElementLoop<int64_t> kIntegers = scalars<int64_t, Function>;

template <typename Operation>
int64_t wrapping(int64_t a, int64_t b) {
  return static_cast<int64_t>(Operation()(static_cast<uint64_t>(a), static_cast<uint64_t>(b)));
}

// Dividing by zero is undefined in OpenVINO. Here it gives 0, and never a signal.
int64_t truncatingDivide(int64_t a, int64_t b) {
  if (b == 0) return 0;
  return b == -1 ? wrapping<std::minus<>>(0, a) : a / b;
}

int64_t flooringDivide(int64_t a, int64_t b) {
  const int64_t quotient = truncatingDivide(a, b);
  const bool roundedUp = b != 0 && b != -1 && a % b != 0 && (a < 0) != (b < 0);
  return roundedUp ? quotient - 1 : quotient;
}

int64_t truncatedRest(int64_t a, int64_t b) { return b == 0 || b == -1 ? 0 : a % b; }
int64_t flooredRest(int64_t a, int64_t b) {
  const int64_t rest = truncatedRest(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

int64_t integerPower(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  int64_t result = 1;
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0;
       bits >>= 1U, base = wrapping<std::multiplies<>>(base, base)) {
    if (bits % 2 == 1) result = wrapping<std::multiplies<>>(result, base);
  }
  return result;
}

int64_t same(int64_t a) { return a; }
int64_t integerNegative(int64_t a) { return wrapping<std::minus<>>(0, a); }
int64_t integerMagnitude(int64_t a) { return a < 0 ? integerNegative(a) : a; }
int64_t integerMaximum(int64_t a, int64_t b) { return std::max(a, b); }
int64_t integerMinimum(int64_t a, int64_t b) { return std::min(a, b); }
int64_t integerRelu(int64_t a) { return std::max<int64_t>(a, 0); }
int64_t integerClamp(int64_t a, int64_t low, int64_t high) { return std::min(std::max(a, low), high); }
int64_t integerSelect(int64_t condition, int64_t a, int64_t b) { return condition != 0 ? a : b; }
int64_t integerSquaredDifference(int64_t a, int64_t b) {
  return integerPower(wrapping<std::minus<>>(a, b), 2);
}
// A count that is negative, or too large, shifts everything out.
int64_t shiftLeft(int64_t a, int64_t count) { return static_cast<uint64_t>(count) < 64 ? a << count : 0; }
int64_t shiftRight(int64_t a, int64_t count) { return a >> std::min<uint64_t>(count, 63); }
bool logicalXor(int64_t a, int64_t b) { return (a != 0) != (b != 0); }
template <typename T>
T sign(T x) {
  return x > 0 ? 1 : x < 0 ? -1 : x;
}

float power(float base, float exponent) { return exponent == 2 ? base * base : std::pow(base, exponent); }
float flooredModulo(float a, float b) { return a - std::floor(a / b) * b; }
float softPlus(float x) { return std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x))); }
float elu(float x, float alpha) { return x > 0 ? x : alpha * std::expm1(x); }
bool isNan(float x) { return std::isnan(x); }
bool isInfinite(float x, float negative, float positive) {
  return std::isinf(x) && (x < 0 ? negative : positive) != 0;
}
bool isFinite(float x) { return std::isfinite(x); }

HWY_INLINE Vector add(Vector a, Vector b) { return hn::Add(a, b); }
HWY_INLINE Vector subtract(Vector a, Vector b) { return hn::Sub(a, b); }
HWY_INLINE Vector multiply(Vector a, Vector b) { return hn::Mul(a, b); }
HWY_INLINE Vector divide(Vector a, Vector b) { return hn::Div(a, b); }
HWY_INLINE Vector maximum(Vector a, Vector b) {
  return hn::IfThenElse(hn::Or(hn::Gt(a, b), hn::IsNaN(a)), a, b);
}
HWY_INLINE Vector minimum(Vector a, Vector b) {
  return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(a)), a, b);
}
HWY_INLINE Vector clamp(Vector x, Vector low, Vector high) { return minimum(maximum(x, low), high); }
HWY_INLINE Vector select(Vector condition, Vector a, Vector b) {
  return hn::IfThenElse(hn::Eq(condition, splat(0)), b, a);
}
HWY_INLINE Vector magnitude(Vector x) { return hn::Abs(x); }
HWY_INLINE Vector negative(Vector x) { return hn::Neg(x); }
HWY_INLINE Vector roundDown(Vector x) { return hn::Floor(x); }
HWY_INLINE Vector roundUp(Vector x) { return hn::Ceil(x); }
HWY_INLINE Vector roundToEven(Vector x) { return hn::Round(x); }
HWY_INLINE Vector squaredDifference(Vector a, Vector b) { return hn::Mul(hn::Sub(a, b), hn::Sub(a, b)); }
HWY_INLINE Vector leakyRelu(Vector x, Vector slope) {
  return hn::IfThenElse(hn::Lt(x, splat(0)), hn::Mul(x, slope), x);
}
HWY_INLINE Vector sigmoid(Vector x) { return hn::Div(splat(1), hn::Add(splat(1), exponential(hn::Neg(x)))); }
HWY_INLINE Vector swish(Vector x) { return hn::Mul(x, sigmoid(x)); }
HWY_INLINE Vector scaledSwish(Vector x, Vector beta) { return hn::Mul(x, sigmoid(hn::Mul(x, beta))); }
HWY_INLINE Vector hardSigmoid(Vector x) {
  return hn::Mul(atMost(splat(6), atLeast(splat(0), hn::Add(x, splat(3)))), splat(1.0F / 6));
}
HWY_INLINE Vector hardSwish(Vector x) { return hn::Mul(x, hardSigmoid(x)); }
HWY_INLINE Vector softSign(Vector x) { return hn::Div(x, hn::Add(splat(1), hn::Abs(x))); }
HWY_INLINE Vector relu(Vector x) { return hn::IfThenZeroElse(hn::Lt(x, splat(0)), x); }
HWY_INLINE Vector squareRoot(Vector x) { return hn::Sqrt(x); }

// 1 - erf(|x|), within 1.5e-7: Abramowitz and Stegun, formula 7.1.26.
HWY_INLINE Vector erfTail(Vector x) {
  const Vector t = hn::Div(splat(1), hn::MulAdd(hn::Abs(x), splat(0.3275911F), splat(1)));
  Vector series = splat(1.061405429F);
  for (const float term : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F}) {
    series = hn::MulAdd(series, t, splat(term));
  }
  return hn::Mul(hn::Mul(series, t), exponential(hn::Neg(hn::Mul(x, x))));
}

HWY_INLINE Vector errorFunction(Vector x) {
  // Near zero the subtraction would cancel, and two terms of the Taylor series are exact enough.
  const Vector nearZero = hn::Mul(x, hn::MulAdd(hn::Mul(x, x), splat(-0.37612639F), splat(1.12837917F)));
  return hn::IfThenElse(hn::Lt(hn::Abs(x), splat(0.05F)), nearZero,
                        hn::CopySign(hn::Sub(splat(1), erfTail(x)), x));
}

HWY_INLINE Vector gelu(Vector x) {
  const Vector tail = hn::Mul(erfTail(hn::Mul(x, splat(0.70710678F))), splat(0.5F));
  return hn::Mul(x, hn::IfThenElse(hn::Lt(x, splat(0)), tail, hn::Sub(splat(1), tail)));
}

HWY_INLINE Vector hyperbolicTangent(Vector x) {
  const Vector square = hn::Mul(x, x);
  const Vector nearZero =
      hn::Mul(x, hn::MulAdd(square, hn::MulAdd(square, splat(2.0F / 15), splat(-1.0F / 3)), splat(1)));
  return hn::IfThenElse(hn::Lt(square, splat(0.01F)), nearZero,
                        hn::MulSub(sigmoid(hn::Add(x, x)), splat(2), splat(1)));
}

// With e = exp x, tanh(log(1 + e)) equals e (e + 2) / (e (e + 2) + 2).
HWY_INLINE Vector mish(Vector x) {
  const Vector e = exponential(minimum(x, splat(20)));
  const Vector product = hn::Mul(e, hn::Add(e, splat(2)));
  return hn::Mul(x, hn::Div(product, hn::Add(product, splat(2))));
}

HWY_INLINE Vector fakeQuantize(Vector x, Vector inLow, Vector inHigh, Vector outLow, Vector outHigh,
                               Vector levels) {
  const Vector steps = hn::Sub(levels, splat(1));
  const Vector level = hn::Round(hn::Mul(hn::Div(hn::Sub(x, inLow), hn::Sub(inHigh, inLow)), steps));
  const Vector inside = hn::MulAdd(level, hn::Div(hn::Sub(outHigh, outLow), steps), outLow);
  return hn::IfThenElse(hn::Le(x, hn::Min(inLow, inHigh)), outLow,
                        hn::IfThenElse(hn::Gt(x, hn::Max(inLow, inHigh)), outHigh, inside));
}

// x (1 + tanh u) / 2 equals x / (1 + exp(-2u)).
HWY_INLINE Vector geluByTanh(Vector x) {
  const Vector u =
      hn::Mul(hn::Mul(x, splat(0.79788456F)), hn::MulAdd(hn::Mul(x, x), splat(0.044715F), splat(1)));
  return hn::Div(x, hn::Add(splat(1), exponential(hn::Mul(u, splat(-2)))));
}

using enum ElementwiseOp::Form;

template <typename Relation>
constexpr ElementwiseOp comparison(std::string_view type) {
  return {type, {1}, 2, kFloats<Relation{}>, kIntegers<Relation{}>, Compares};
}

constexpr auto kTable = std::to_array<ElementwiseOp>({
    {"Abs", {1}, 1, vectors<magnitude>, kIntegers<integerMagnitude>},
    {"Acos", {1}, 1, kFloats<::acosf>},
    {"Acosh", {4}, 1, kFloats<::acoshf>},
    {"Add", {1}, 2, vectors<add>, kIntegers<wrapping<std::plus<>>>},
    {"Asin", {1}, 1, kFloats<::asinf>},
    {"Asinh", {4}, 1, kFloats<::asinhf>},
    {"Atan", {1}, 1, kFloats<::atanf>},
    {"Atanh", {4}, 1, kFloats<::atanhf>},
    {"BitwiseAnd", {13}, 2, nullptr, kIntegers<std::bit_and{}>},
    {"BitwiseLeftShift", {15}, 2, nullptr, kIntegers<shiftLeft>},
    {"BitwiseNot", {13}, 1, nullptr, kIntegers<std::bit_not{}>},
    {"BitwiseOr", {13}, 2, nullptr, kIntegers<std::bit_or{}>},
    {"BitwiseRightShift", {15}, 2, nullptr, kIntegers<shiftRight>},
    {"BitwiseXor", {13}, 2, nullptr, kIntegers<std::bit_xor{}>},
    {"Ceiling", {1}, 1, vectors<roundUp>, kIntegers<same>},
    {"Clamp", {1}, 1, vectors<clamp>, kIntegers<integerClamp>, Plain, {"min", "max"}},
    {"Cos", {1}, 1, kFloats<::cosf>},
    {"Cosh", {1}, 1, kFloats<::coshf>},
    {"Divide",
     {1},
     2,
     vectors<divide>,
     kIntegers<truncatingDivide>,
     Plain,
     {},
     {"m_pythondiv", "false", "true"}},
    {"Divide", {1}, 2, vectors<divide>, kIntegers<flooringDivide>},
    {"Elu", {1}, 1, kFloats<elu>, nullptr, Plain, {"alpha"}},
    comparison<std::equal_to<>>("Equal"),
    {"Erf", {1}, 1, vectors<errorFunction>},
    {"Exp", {1}, 1, vectors<exponential>},
    {"FakeQuantize", {1}, 5, vectors<fakeQuantize>, nullptr, Quantizes, {"levels"}},
    {"Floor", {1}, 1, vectors<roundDown>, kIntegers<same>},
    {"FloorMod", {1}, 2, kFloats<flooredModulo>, kIntegers<flooredRest>},
    {"Gelu", {7}, 1, vectors<geluByTanh>, nullptr, Plain, {}, {"approximation_mode", "tanh", "erf"}},
    {"Gelu", {2, 7}, 1, vectors<gelu>},
    comparison<std::greater<>>("Greater"),
    comparison<std::greater_equal<>>("GreaterEqual"),
    {"HSigmoid", {5}, 1, vectors<hardSigmoid>},
    {"HSwish", {4}, 1, vectors<hardSwish>},
    {"IsFinite", {10}, 1, kFloats<isFinite>, nullptr, Compares},
    {"IsInf", {10}, 1, kFloats<isInfinite>, nullptr, Compares, {"detect_negative", "detect_positive"}},
    {"IsNaN", {10}, 1, kFloats<isNan>, nullptr, Compares},
    comparison<std::less<>>("Less"),
    comparison<std::less_equal<>>("LessEqual"),
    {"Log", {1}, 1, kFloats<::logf>},
    {"LogicalAnd", {1}, 2, nullptr, kIntegers<std::logical_and{}>},
    {"LogicalNot", {1}, 1, kFloats<std::logical_not{}>, kIntegers<std::logical_not{}>},
    {"LogicalOr", {1}, 2, nullptr, kIntegers<std::logical_or{}>},
    {"LogicalXor", {1, 2}, 2, nullptr, kIntegers<logicalXor>},
    {"Maximum", {1}, 2, vectors<maximum>, kIntegers<integerMaximum>},
    {"Minimum", {1}, 2, vectors<minimum>, kIntegers<integerMinimum>},
    {"Mish", {4}, 1, vectors<mish>},
    {"Mod", {1}, 2, kFloats<::fmodf>, kIntegers<truncatedRest>},
    {"Multiply", {1}, 2, vectors<multiply>, kIntegers<wrapping<std::multiplies<>>>},
    {"Negative", {1}, 1, vectors<negative>, kIntegers<integerNegative>},
    comparison<std::not_equal_to<>>("NotEqual"),
    {"Power", {1}, 2, kFloats<power>, kIntegers<integerPower>},
    {"PReLU", {1}, 2, vectors<leakyRelu>, nullptr, PerChannel},
    {"ReLU", {1}, 1, vectors<relu>, kIntegers<integerRelu>},
    {"Round",
     {5},
     1,
     kFloats<::roundf>,
     kIntegers<same>,
     Plain,
     {},
     {"mode", "half_away_from_zero", "half_to_even"}},
    {"Round", {5}, 1, vectors<roundToEven>, kIntegers<same>},
    {"Select", {1}, 3, vectors<select>, kIntegers<integerSelect>, Selects},
    {"Sigmoid", {1}, 1, vectors<sigmoid>},
    {"Sign", {1}, 1, kFloats<sign<float>>, kIntegers<sign<int64_t>>},
    {"Sin", {1}, 1, kFloats<::sinf>},
    {"Sinh", {1}, 1, kFloats<::sinhf>},
    {"SoftPlus", {4}, 1, kFloats<softPlus>},
    {"SoftSign", {9}, 1, vectors<softSign>},
    {"Sqrt", {1}, 1, vectors<squareRoot>},
    {"SquaredDifference", {1}, 2, vectors<squaredDifference>, kIntegers<integerSquaredDifference>},
    {"Subtract", {1}, 2, vectors<subtract>, kIntegers<wrapping<std::minus<>>>},
    {"Swish", {4}, 1, vectors<swish>},
    {"Swish", {4}, 2, vectors<scaledSwish>},
    {"Tan", {1}, 1, kFloats<::tanf>},
    {"Tanh", {1}, 1, vectors<hyperbolicTangent>},
});

std::span<const ElementwiseOp> table() { return kTable; }

}  // namespace
}  // namespace zesim::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace zesim::sim {

HWY_EXPORT(table);
std::span<const ElementwiseOp> elementwiseOps() { return HWY_DYNAMIC_DISPATCH(table)(); }

}  // namespace zesim::sim
#endif

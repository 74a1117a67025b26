#include <cmath>
#include <functional>

#include "sim/graph/ops/elementwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/graph/ops/elementwise_table.cpp"
#include <hwy/foreach_target.h>

#include "sim/graph/compute/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace zesim::sim::HWY_NAMESPACE {
namespace {

template <Vector (*Function)(Vector)>
void unary(const float* in, const float* /*second*/, float* out, size_t length) {
  for (size_t i = 0; i < length; i += hn::Lanes(Floats()))
    store(Function(load(in + i, length - i)), out + i, length - i);
}

template <Vector (*Function)(Vector, Vector)>
void binary(const float* first, const float* second, float* out, size_t length) {
  for (size_t i = 0; i < length; i += hn::Lanes(Floats())) {
    store(Function(load(first + i, length - i), load(second + i, length - i, 1)), out + i, length - i);
  }
}

template <typename T, T (*Function)(T, T)>
void scalar(const T* first, const T* second, T* out, size_t length) {
  for (size_t i = 0; i < length; ++i) out[i] = Function(first[i], second[i]);
}

template <int64_t (*Function)(int64_t, int64_t)>
constexpr ElementLoop<int64_t> kIntegers = scalar<int64_t, Function>;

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

int64_t integerMaximum(int64_t a, int64_t b) { return std::max(a, b); }
int64_t integerRelu(int64_t a, int64_t /*same*/) { return std::max<int64_t>(a, 0); }
float power(float base, float exponent) { return exponent == 2 ? base * base : std::pow(base, exponent); }

HWY_INLINE Vector add(Vector a, Vector b) { return hn::Add(a, b); }
HWY_INLINE Vector subtract(Vector a, Vector b) { return hn::Sub(a, b); }
HWY_INLINE Vector multiply(Vector a, Vector b) { return hn::Mul(a, b); }
HWY_INLINE Vector divide(Vector a, Vector b) { return hn::Div(a, b); }
HWY_INLINE Vector maximum(Vector a, Vector b) {
  return hn::IfThenElse(hn::Or(hn::Gt(a, b), hn::IsNaN(a)), a, b);
}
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

// x (1 + tanh u) / 2 equals x / (1 + exp(-2u)).
HWY_INLINE Vector geluByTanh(Vector x) {
  const Vector u =
      hn::Mul(hn::Mul(x, splat(0.79788456F)), hn::MulAdd(hn::Mul(x, x), splat(0.044715F), splat(1)));
  return hn::Div(x, hn::Add(splat(1), exponential(hn::Mul(u, splat(-2)))));
}

constexpr auto kTable = std::to_array<ElementwiseOp>({
    {"Add", {1}, 2, binary<add>, kIntegers<wrapping<std::plus<>>>},
    {"Divide", {1}, 2, binary<divide>, kIntegers<truncatingDivide>, {"m_pythondiv", "false", "true"}},
    {"Divide", {1}, 2, binary<divide>, kIntegers<flooringDivide>},
    {"Erf", {1}, 1, unary<errorFunction>},
    {"Gelu", {7}, 1, unary<geluByTanh>, nullptr, {"approximation_mode", "tanh", "erf"}},
    {"Gelu", {2, 7}, 1, unary<gelu>},
    {"Maximum", {1}, 2, binary<maximum>, kIntegers<integerMaximum>},
    {"Multiply", {1}, 2, binary<multiply>, kIntegers<wrapping<std::multiplies<>>>},
    {"Power", {1}, 2, scalar<float, power>},
    {"ReLU", {1}, 1, unary<relu>, kIntegers<integerRelu>},
    {"Sqrt", {1}, 1, unary<squareRoot>},
    {"Subtract", {1}, 2, binary<subtract>, kIntegers<wrapping<std::minus<>>>},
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

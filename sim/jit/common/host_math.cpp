#include "sim/jit/common/host_math.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace zesim::sim::jit {
namespace {

constexpr double kPi = std::numbers::pi;

// Folded into [-0.5, 0.5] first, so that whole numbers give exactly 0.
double sinPi(double x) {
  const double turn = std::remainder(x, 2);
  const double folded = std::abs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn;
  return folded == 0 ? std::copysign(0, x) : std::sin(kPi * folded);
}

double cosPi(double x) { return std::sin(kPi * (0.5 - std::abs(std::remainder(x, 2)))); }

// In extended precision, since pow() multiplies the rounding of 1 / n by the logarithm of x.
double rootN(double x, double n) {
  const bool isOdd = std::fmod(n, 2) != 0;
  if (n == 0 || (x < 0 && !isOdd)) return NAN;
  const auto root = static_cast<double>(std::pow(static_cast<long double>(std::abs(x)), 1.0L / n));
  return isOdd ? std::copysign(root, x) : root;
}

double powR(double x, double y) {
  const bool undefined =
      !(x >= 0) || std::isnan(y) || (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  return undefined ? NAN : std::pow(std::abs(x), y);
}

// The result of a function that also stores an integer, or with `Stored`, that integer.
template <bool Stored, typename Function, typename... Args>
double partOf(Function function, Args... args) {
  int stored = 0;
  const double result = function(args..., &stored);
  return Stored ? stored : result;
}

// The C library keeps 3 bits of the quotient, and OpenCL 7.
double quotientBits(double x, double y) {
  const double rest = std::fmod(x, 128 * y);
  return std::isfinite(rest) ? std::fmod(std::rint((rest - std::remainder(rest, y)) / y), 128) : 0;
}

#define OF(name, expression)                                                                        \
  HostFunction {                                                                                    \
    name, []([[maybe_unused]] double x, [[maybe_unused]] double y) -> double { return expression; } \
  }
#define ONE(name) OF(#name, std::name(x))
#define TWO(name) OF(#name, std::name(x, y))
constexpr std::array kFunctions = {
    ONE(acos),
    ONE(acosh),
    ONE(asin),
    ONE(asinh),
    ONE(atan),
    ONE(atanh),
    ONE(cbrt),
    ONE(cos),
    ONE(cosh),
    ONE(erf),
    ONE(erfc),
    ONE(exp),
    ONE(exp2),
    ONE(expm1),
    ONE(log),
    ONE(log10),
    ONE(log1p),
    ONE(log2),
    ONE(logb),
    ONE(sin),
    ONE(sinh),
    ONE(tan),
    ONE(tanh),
    ONE(tgamma),
    TWO(atan2),
    TWO(fdim),
    TWO(fmod),
    TWO(hypot),
    TWO(pow),
    TWO(remainder),
    OF("acospi", std::acos(x) / kPi),
    OF("asinpi", std::asin(x) / kPi),
    OF("atan2pi", std::atan2(x, y) / kPi),
    OF("atanpi", std::atan(x) / kPi),
    OF("cospi", cosPi(x)),
    OF("exp10", std::pow(10, x)),
    OF("frexp", partOf<false>(::frexp, x)),
    OF("frexp.stored", partOf<true>(::frexp, x)),
    OF("ilogb", std::isnan(x) ? INT32_MAX : std::ilogb(x)),
    OF("ldexp", std::ldexp(x, static_cast<int>(std::fmin(std::fmax(y, -1e5), 1e5)))),
    OF("lgamma", partOf<false>(::lgamma_r, x)),
    OF("lgamma_r", partOf<false>(::lgamma_r, x)),
    OF("lgamma_r.stored", partOf<true>(::lgamma_r, x)),
    OF("maxmag", std::abs(x) > std::abs(y)   ? x
                 : std::abs(y) > std::abs(x) ? y
                                             : std::fmax(x, y)),
    OF("minmag", std::abs(x) < std::abs(y)   ? x
                 : std::abs(y) < std::abs(x) ? y
                                             : std::fmin(x, y)),
    OF("modf", std::copysign(std::isinf(x) ? 0 : x - std::trunc(x), x)),
    OF("modf.stored", std::trunc(x)),
    OF("pown", std::pow(x, y)),
    OF("powr", powR(x, y)),
    OF("remquo", std::remainder(x, y)),
    OF("remquo.stored", quotientBits(x, y)),
    OF("rootn", rootN(x, y)),
    OF("sincos", std::sin(x)),
    OF("sincos.stored", std::cos(x)),
    OF("sinpi", sinPi(x)),
    OF("tanpi", sinPi(x) / cosPi(x)),
};

}  // namespace

std::span<const HostFunction> hostFunctions() { return kFunctions; }

}  // namespace zesim::sim::jit

// Building blocks for Highway loops over floats. Included once for each instruction set.
#if defined(ZESIM_VECTOR_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ZESIM_VECTOR_MATH_INL_H
#undef ZESIM_VECTOR_MATH_INL_H
#else
#define ZESIM_VECTOR_MATH_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <limits>

#include "sim/graph/compute/half.h"

HWY_BEFORE_NAMESPACE();
namespace zesim::sim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

inline constexpr bool kHasMasks = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;

// Sums stay in registers only if the loops over them are unrolled.
#define ZESIM_UNROLLED _Pragma("GCC unroll 8")

HWY_INLINE Vector splat(float value) { return hn::Set(Floats(), value); }

// The first `count` elements, and `padding` in the other lanes.
template <typename Tag, typename T>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const T* in, size_t count, T padding) {
  if (HWY_LIKELY(count >= hn::Lanes(tag))) return hn::LoadU(tag, in);
  if constexpr (kHasMasks) {
    const auto first = hn::FirstN(tag, count);
    return hn::IfThenElse(first, hn::MaskedLoad(first, tag, in), hn::Set(tag, padding));
  }
  std::array<T, hn::MaxLanes(Tag())> lanes;
  lanes.fill(padding);
  std::copy_n(in, count, lanes.data());
  return hn::LoadU(tag, lanes.data());
}
HWY_INLINE Vector load(const float* in, size_t count, float padding = 0) {
  return load(Floats(), in, count, padding);
}

template <typename Tag, typename T>
HWY_INLINE void store(Tag tag, hn::Vec<Tag> values, T* out, size_t count) {
  if (HWY_LIKELY(count >= hn::Lanes(tag))) return hn::StoreU(values, tag, out);
  if constexpr (kHasMasks) return hn::BlendedStore(values, hn::FirstN(tag, count), tag, out);
  std::array<T, hn::MaxLanes(Tag())> lanes;
  hn::StoreU(values, tag, lanes.data());
  std::copy_n(lanes.data(), count, out);
}
HWY_INLINE void store(Vector values, float* out, size_t count) { store(Floats(), values, out, count); }

using Words = hn::RebindToUnsigned<Floats>;
using Shorts = hn::Rebind<uint16_t, Floats>;
using Halves = hn::Rebind<hwy::float16_t, Floats>;

HWY_INLINE size_t lanes() { return hn::Lanes(Floats()); }
// Calls step(first, count) for each vector of an array. The last part is apart, since without masks it needs
// calls, which would push the loop's constants out of their registers.
template <typename Step>
HWY_INLINE void forEachVector(size_t length, Step step) {
  const size_t whole = length / lanes() * lanes();
  for (size_t i = 0; i < whole; i += lanes()) step(i, lanes());
  if (whole < length) step(whole, length - whole);
}
#define ZESIM_INLINED HWY_ATTR __attribute__((always_inline))

HWY_INLINE hn::Vec<Words> word(uint32_t value) { return hn::Set(Words(), value); }
HWY_INLINE hn::Vec<Words> bitsOf(Vector values) { return hn::BitCast(Words(), values); }
HWY_INLINE Vector fromBits(hn::Vec<Words> bits) { return hn::BitCast(Floats(), bits); }
HWY_INLINE float total(Vector values) { return hn::GetLane(hn::SumOfLanes(Floats(), values)); }
HWY_INLINE float largest(Vector values) { return hn::GetLane(hn::MaxOfLanes(Floats(), values)); }

// Below AVX2 the fp16 conversions are spelt out, because Highway's truncate there and lose infinity and NaN.
constexpr bool kConvertsHalves = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
constexpr uint32_t kExponentShift = (127 - 15) << 23;

// Adding a number 2^13 times as large pushes out the 13 bits that fp16 lacks, rounding to nearest even.
HWY_INLINE Vector roundMagnitude(Vector magnitude) {
  const Vector power = hn::Max(hn::And(magnitude, splat(kInfinity)), splat(kSmallestNormalHalf));
  const Vector shifter = hn::Mul(hn::Min(power, splat(0x1p16F)), splat(0x1p13F));
  return hn::Sub(hn::Add(magnitude, shifter), shifter);
}

// Elements as floats. uint16_t stands for fp16.
template <typename T>
HWY_INLINE Vector loadWide(const T* in, size_t count = SIZE_MAX) {
  const auto narrow = load(hn::Rebind<T, Floats>(), in, count, T{0});
  if constexpr (std::is_same_v<T, float>) {
    return narrow;
  } else if constexpr (sizeof(T) == 1) {
    return hn::ConvertTo(Floats(), hn::PromoteTo(hn::RebindToSigned<Floats>(), narrow));
  } else if constexpr (kConvertsHalves) {
    return hn::PromoteTo(Floats(), hn::BitCast(Halves(), narrow));
  } else {
    const auto bits = hn::PromoteTo(Words(), narrow);
    const auto shifted = hn::ShiftLeft<13>(hn::And(bits, word(0x7fff)));
    const Vector normal = fromBits(hn::Add(shifted, word(kExponentShift)));
    const Vector subnormal = hn::Sub(hn::Add(normal, normal), splat(kSmallestNormalHalf));
    const Vector special = hn::Or(normal, splat(kInfinity));
    const Vector magnitude =
        hn::IfThenElse(hn::Lt(normal, splat(kSmallestNormalHalf)), subnormal,
                       hn::IfThenElse(hn::Gt(normal, splat(kLargestHalf)), special, normal));
    return hn::Or(magnitude, fromBits(hn::ShiftLeft<16>(hn::And(bits, word(0x8000)))));
  }
}

// These keep a NaN in `x`. On x86, Min and Max give their second operand for one; elsewhere they differ.
HWY_INLINE Vector atLeast(Vector low, Vector x) {
  return kConvertsHalves ? hn::Max(low, x) : hn::IfThenElse(hn::Lt(x, low), low, x);
}
HWY_INLINE Vector atMost(Vector high, Vector x) {
  return kConvertsHalves ? hn::Min(high, x) : hn::IfThenElse(hn::Gt(x, high), high, x);
}

// Of a value within the range of fp16.
HWY_INLINE Vector nearestHalf(Vector value) {
  if (kConvertsHalves) return hn::PromoteTo(Floats(), hn::DemoteTo(Halves(), value));
  return hn::CopySignToAbs(roundMagnitude(hn::Abs(value)), value);
}

// Highway's own Exp is wrong for large arguments. Results too small to be normal become 0.
HWY_INLINE Vector exponential(Vector x) {
  const Vector low = splat(-87.0F);
  const Vector high = splat(88.7F);
  Vector result = hn::Exp(Floats(), hn::Clamp(x, low, high));
  result = hn::IfThenElse(hn::Gt(x, high), splat(kInfinity), hn::IfThenZeroElse(hn::Lt(x, low), result));
  return hn::IfThenElse(hn::IsNaN(x), x, result);
}

}  // namespace zesim::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#include "sim/graph/compute/vector_loops.h"

#include <bit>
#include <cmath>

#include "sim/graph/compute/half.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/graph/compute/vector_loops.cpp"
#include <hwy/foreach_target.h>

#include "sim/graph/compute/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace zesim::sim::HWY_NAMESPACE {
namespace {

using Words = hn::RebindToUnsigned<Floats>;
using Shorts = hn::Rebind<uint16_t, Floats>;
using Halves = hn::Rebind<hwy::float16_t, Floats>;

HWY_INLINE size_t lanes() { return hn::Lanes(Floats()); }
HWY_INLINE hn::Vec<Words> word(uint32_t value) { return hn::Set(Words(), value); }
HWY_INLINE hn::Vec<Words> bitsOf(Vector values) { return hn::BitCast(Words(), values); }
HWY_INLINE Vector fromBits(hn::Vec<Words> bits) { return hn::BitCast(Floats(), bits); }
HWY_INLINE float total(Vector values) { return hn::GetLane(hn::SumOfLanes(Floats(), values)); }
HWY_INLINE float largest(Vector values) { return hn::GetLane(hn::MaxOfLanes(Floats(), values)); }

// Below AVX2 the fp16 conversions are spelt out, because Highway's truncate there and lose infinity and NaN.
constexpr bool kConvertsHalves = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
constexpr float kSmallestNormalHalf = 0x1p-14F;
constexpr uint32_t kExponentShift = (127 - 15) << 23;

// Adding a number 2^13 times as large pushes out the 13 bits that fp16 lacks, rounding to nearest even.
HWY_INLINE Vector roundMagnitude(Vector magnitude) {
  const Vector power = hn::Max(hn::And(magnitude, splat(kInfinity)), splat(kSmallestNormalHalf));
  const Vector shifter = hn::Mul(hn::Min(power, splat(0x1p16F)), splat(0x1p13F));
  return hn::Sub(hn::Add(magnitude, shifter), shifter);
}

void widenBytes(const std::byte* bytes, bool isSigned, float* floats, size_t length) {
  const hn::RebindToSigned<Floats> integers;
  const auto widen = [&]<typename T>(const T* in) HWY_ATTR {
    for (size_t i = 0; i < length; i += lanes()) {
      const auto narrow = load(hn::Rebind<T, Floats>(), in + i, length - i, T{0});
      store(hn::ConvertTo(Floats(), hn::PromoteTo(integers, narrow)), floats + i, length - i);
    }
  };
  if (isSigned) return widen(reinterpret_cast<const int8_t*>(bytes));
  widen(reinterpret_cast<const uint8_t*>(bytes));
}

void splitBytes(const std::byte* packed, bool isSigned, std::byte* out, size_t length) {
  const hn::ScalableTag<uint16_t> pairs;
  const auto* in = reinterpret_cast<const uint8_t*>(packed);
  for (size_t i = 0; i < length; i += hn::Lanes(pairs)) {
    const auto both =
        hn::PromoteTo(pairs, load(hn::Rebind<uint8_t, decltype(pairs)>(), in + i, length - i, uint8_t{0}));
    const auto apart = hn::And(hn::Or(both, hn::ShiftLeft<4>(both)), hn::Set(pairs, 0x0f0f));
    // A sign bit, times 30, fills the upper half of its byte.
    const auto signs = hn::Mul(hn::And(apart, hn::Set(pairs, 0x0808)), hn::Set(pairs, isSigned ? 30 : 0));
    store(pairs, hn::Or(apart, signs), reinterpret_cast<uint16_t*>(out) + i, length - i);
  }
}

void widenHalves(const uint16_t* halves, float* floats, size_t length) {
  for (size_t i = 0; i < length; i += lanes()) {
    const auto narrow = load(Shorts(), halves + i, length - i, uint16_t{0});
    if (kConvertsHalves) {
      store(hn::PromoteTo(Floats(), hn::BitCast(Halves(), narrow)), floats + i, length - i);
      continue;
    }
    const auto bits = hn::PromoteTo(Words(), narrow);
    const auto shifted = hn::ShiftLeft<13>(hn::And(bits, word(0x7fff)));
    const Vector normal = fromBits(hn::Add(shifted, word(kExponentShift)));
    const Vector subnormal = hn::Sub(hn::Add(normal, normal), splat(kSmallestNormalHalf));
    const Vector special = hn::Or(normal, splat(kInfinity));
    const Vector magnitude =
        hn::IfThenElse(hn::Lt(normal, splat(kSmallestNormalHalf)), subnormal,
                       hn::IfThenElse(hn::Gt(normal, splat(kLargestHalf)), special, normal));
    store(hn::Or(magnitude, fromBits(hn::ShiftLeft<16>(hn::And(bits, word(0x8000))))), floats + i,
          length - i);
  }
}

void narrowToHalves(const float* floats, uint16_t* halves, size_t length) {
  for (size_t i = 0; i < length; i += lanes()) {
    const Vector value = load(floats + i, length - i);
    if (kConvertsHalves) {
      store(Shorts(), hn::BitCast(Shorts(), hn::DemoteTo(Halves(), value)), halves + i, length - i);
      continue;
    }
    const Vector rounded = roundMagnitude(hn::Abs(value));
    const auto isSubnormal = hn::Lt(rounded, splat(kSmallestNormalHalf));
    // Widening, in reverse. 2^16 has the bits of infinity, and one and a half times that those of NaN.
    Vector normal =
        hn::IfThenElse(isSubnormal, hn::Mul(hn::Add(rounded, splat(kSmallestNormalHalf)), splat(0.5F)),
                       hn::Min(rounded, splat(0x1p16F)));
    normal = hn::IfThenElse(hn::IsNaN(value), splat(0x1.8p16F), normal);
    const auto bits = hn::Or(hn::ShiftRight<13>(hn::Sub(bitsOf(normal), word(kExponentShift))),
                             hn::And(hn::ShiftRight<16>(bitsOf(value)), word(0x8000)));
    store(Shorts(), hn::DemoteTo(Shorts(), hn::BitCast(hn::RebindToSigned<Floats>(), bits)), halves + i,
          length - i);
  }
}

float roundToHalves(const float* in, float* out, size_t length) {
  Vector peak = splat(0);
  for (size_t i = 0; i < length; i += lanes()) {
    const Vector value = load(in + i, length - i);
    const Vector magnitude = hn::Abs(value);
    // Comparisons rather than Min and Max, which treat NaN differently on each instruction set.
    peak = hn::IfThenElse(hn::Gt(magnitude, peak), magnitude, peak);
    const Vector limited =
        hn::IfThenElse(hn::Gt(magnitude, splat(kLargestHalf)), splat(kLargestHalf), magnitude);
    store(hn::CopySignToAbs(roundMagnitude(limited), value), out + i, length - i);
  }
  return largest(peak);
}

float sum(const float* in, size_t length) {
  // Halving keeps the rounding error of a long row small.
  if (constexpr size_t kBlock = 4096; length > kBlock) {
    const size_t half = std::bit_floor(length - 1);
    return sum(in, half) + sum(in + half, length - half);
  }
  Vector sums = splat(0);
  for (size_t i = 0; i < length; i += lanes()) sums = hn::Add(sums, load(in + i, length - i));
  return total(sums);
}

float center(const float* in, float* out, size_t length, float offset) {
  Vector squares = splat(0);
  for (size_t i = 0; i < length; i += lanes()) {
    const Vector centered = hn::Sub(load(in + i, length - i, offset), splat(offset));
    squares = hn::MulAdd(centered, centered, squares);
    store(centered, out + i, length - i);
  }
  return total(squares);
}

void scale(const float* in, float* out, size_t length, float factor) {
  for (size_t i = 0; i < length; i += lanes()) {
    store(hn::Mul(load(in + i, length - i), splat(factor)), out + i, length - i);
  }
}

void softmax(const float* in, float* out, size_t length, float extraLogit) {
  Vector peaks = splat(extraLogit);
  for (size_t i = 0; i < length; i += lanes()) peaks = hn::Max(peaks, load(in + i, length - i, -kInfinity));
  const float peak = largest(peaks);
  Vector sums = splat(0);
  for (size_t i = 0; i < length; i += lanes()) {
    const Vector weight = exponential(hn::Sub(load(in + i, length - i, -kInfinity), splat(peak)));
    sums = hn::Add(sums, weight);
    store(weight, out + i, length - i);
  }
  scale(out, out, length, 1 / (total(sums) + std::exp(extraLogit - peak)));
}

}  // namespace
}  // namespace zesim::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace zesim::sim {

HWY_EXPORT(widenBytes);
HWY_EXPORT(splitBytes);
HWY_EXPORT(widenHalves);
HWY_EXPORT(narrowToHalves);
HWY_EXPORT(roundToHalves);
HWY_EXPORT(sum);
HWY_EXPORT(center);
HWY_EXPORT(scale);
HWY_EXPORT(softmax);

void widenHalves(const uint16_t* halves, float* floats, size_t length) {
  HWY_DYNAMIC_DISPATCH(widenHalves)(halves, floats, length);
}
void widenBytes(const std::byte* bytes, bool isSigned, float* floats, size_t length) {
  HWY_DYNAMIC_DISPATCH(widenBytes)(bytes, isSigned, floats, length);
}
void splitBytes(const std::byte* packed, bool isSigned, std::byte* out, size_t length) {
  HWY_DYNAMIC_DISPATCH(splitBytes)(packed, isSigned, out, length);
}
void narrowToHalves(const float* floats, uint16_t* halves, size_t length) {
  HWY_DYNAMIC_DISPATCH(narrowToHalves)(floats, halves, length);
}
float roundToHalves(const float* in, float* out, size_t length) {
  return HWY_DYNAMIC_DISPATCH(roundToHalves)(in, out, length);
}
float sum(const float* in, size_t length) { return HWY_DYNAMIC_DISPATCH(sum)(in, length); }
float center(const float* in, float* out, size_t length, float offset) {
  return HWY_DYNAMIC_DISPATCH(center)(in, out, length, offset);
}
void scale(const float* in, float* out, size_t length, float factor) {
  HWY_DYNAMIC_DISPATCH(scale)(in, out, length, factor);
}
void softmax(const float* in, float* out, size_t length, float extraLogit) {
  HWY_DYNAMIC_DISPATCH(softmax)(in, out, length, extraLogit);
}

}  // namespace zesim::sim
#endif

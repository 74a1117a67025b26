#include "sim/graph/compute/vector_loops.h"

#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/graph/compute/vector_loops.cpp"
#include <hwy/foreach_target.h>

#include "sim/graph/compute/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace zesim::sim::HWY_NAMESPACE {
namespace {

template <typename T>
HWY_INLINE void widen(const T* in, float* floats, size_t length) {
  forEachVector(length, [&](size_t i, size_t count)
                            ZESIM_INLINED { store(loadWide(in + i, count), floats + i, count); });
}

void widenBytes(const std::byte* bytes, bool isSigned, float* floats, size_t length) {
  if (isSigned) return widen(reinterpret_cast<const int8_t*>(bytes), floats, length);
  widen(reinterpret_cast<const uint8_t*>(bytes), floats, length);
}

void splitBytes(const std::byte* packed, bool isSigned, std::byte* out, size_t length) {
  const hn::ScalableTag<uint16_t> pairs;
  const auto* in = reinterpret_cast<const uint8_t*>(packed);
  for (size_t i = 0; i < length; i += hn::Lanes(pairs)) {
    const auto both =
        hn::PromoteTo(pairs, load(hn::Rebind<uint8_t, decltype(pairs)>(), in + i, length - i, uint8_t{0}));
    const auto apart = hn::And(hn::Or(both, hn::ShiftLeft<4>(both)), hn::Set(pairs, 0x0f0f));
    // Extends the sign of each nibble: 0x08 * 30 is 0xf0.
    const auto signs = hn::Mul(hn::And(apart, hn::Set(pairs, 0x0808)), hn::Set(pairs, isSigned ? 30 : 0));
    store(pairs, hn::Or(apart, signs), reinterpret_cast<uint16_t*>(out) + i, length - i);
  }
}

void widenHalves(const uint16_t* halves, float* floats, size_t length) { widen(halves, floats, length); }

void narrowToHalves(const float* floats, uint16_t* halves, size_t length) {
  for (size_t i = 0; i < length; i += lanes()) {
    const Vector value = load(floats + i, length - i);
    if (kConvertsHalves) {
      store(Shorts(), hn::BitCast(Shorts(), hn::DemoteTo(Halves(), value)), halves + i, length - i);
      continue;
    }
    const Vector rounded = roundMagnitude(hn::Abs(value));
    const auto isSubnormal = hn::Lt(rounded, splat(kSmallestNormalHalf));
    // The fp16 bits are cut out of an f32. There, 2^16 gives the bits of infinity, and 1.5 * 2^16 those of
    // NaN.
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
  forEachVector(length, [&](size_t i, size_t count) ZESIM_INLINED {
    const Vector value = load(in + i, count);
    peak = atLeast(hn::Abs(value), peak);
    store(nearestHalf(atMost(splat(kLargestHalf), atLeast(splat(-kLargestHalf), value))), out + i, count);
  });
  return largest(peak);
}

Extremes extremesOf(const float* in, size_t length) {
  const Extremes none;
  Vector least = splat(none.least);
  Vector most = splat(none.most);
  forEachVector(length, [&](size_t i, size_t count) ZESIM_INLINED {
    const Vector value = load(in + i, count, *in);
    least = atMost(value, least);
    most = atLeast(value, most);
  });
  return {-largest(hn::Neg(least)), largest(most)};
}

template <bool ScalesVary, bool BiasesVary, bool Rounds>
HWY_NOINLINE Extremes finishRows(const FinishedPlane p) {
  const auto saturated = [](float limit) {
    return Rounds ? std::clamp(limit, -kLargestHalf, kLargestHalf) : limit;
  };
  const Vector low = splat(saturated(p.low));
  const Vector high = splat(saturated(p.high));
  Vector most = splat(0);
  Vector least = splat(0);
  for (int64_t row = 0; row < p.rows; ++row) {
    auto* values = reinterpret_cast<float*>(p.values.row(row).data);
    const auto* scales = reinterpret_cast<const float*>(p.scales.row(row).data);
    const auto* biases = reinterpret_cast<const float*>(p.biases.row(row).data);
    const Vector scale = splat(*scales);
    const Vector bias = splat(*biases);
    forEachVector(p.length, [&](size_t i, size_t count) ZESIM_INLINED {
      Vector value = hn::MulAdd(load(values + i, count), ScalesVary ? load(scales + i, count) : scale,
                                BiasesVary ? load(biases + i, count) : bias);
      // The lanes beyond the row must not count for the peak.
      if (count < lanes()) value = hn::IfThenElseZero(hn::FirstN(Floats(), count), value);
      most = atLeast(value, most);
      least = atMost(value, least);
      value = atMost(high, atLeast(low, value));
      store(Rounds ? nearestHalf(value) : value, values + i, count);
    });
  }
  if (!Rounds) return {};
  return {std::max(-largest(hn::Neg(least)), p.low), std::min(largest(most), p.high)};
}

// Turns three conditions into template arguments.
template <bool... Known>
HWY_INLINE Extremes finishAs(const FinishedPlane& p) {
  if constexpr (sizeof...(Known) == 3) {
    return finishRows<Known...>(p);
  } else {
    const std::array conditions = {p.scales.first.step != 0, p.biases.first.step != 0, p.rounds};
    return conditions[sizeof...(Known)] ? finishAs<Known..., true>(p) : finishAs<Known..., false>(p);
  }
}

Extremes finishPlane(const FinishedPlane& plane) { return finishAs<>(plane); }

// A square of one 16-byte vector on each side. Interleaving its two halves of rows, once for each bit of a
// position, swaps the bits of row and column.
template <typename T>
HWY_INLINE void transposeSquare(const std::byte* from, int64_t fromPitch, std::byte* to, int64_t toPitch) {
  const hn::CappedTag<T, 16 / sizeof(T)> tag;
  constexpr size_t kSide = hn::MaxLanes(decltype(tag)());
  hn::Vec<decltype(tag)> rows[kSide];
  ZESIM_UNROLLED for (size_t i = 0; i < kSide; ++i) rows[i] =
      hn::LoadU(tag, reinterpret_cast<const T*>(from + i * fromPitch));
#if HWY_TARGET != HWY_SCALAR
  ZESIM_UNROLLED for (size_t bit = 1; bit < kSide; bit *= 2) {
    hn::Vec<decltype(tag)> mixed[kSide];
    ZESIM_UNROLLED for (size_t i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(tag, rows[i], rows[i + kSide / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(tag, rows[i], rows[i + kSide / 2]);
    }
    ZESIM_UNROLLED for (size_t i = 0; i < kSide; ++i) rows[i] = mixed[i];
  }
#endif
  ZESIM_UNROLLED for (size_t i = 0; i < kSide; ++i)
      hn::StoreU(rows[i], tag, reinterpret_cast<T*>(to + i * toPitch));
}

template <typename T>
HWY_INLINE void transposeSquares(const Plane from, const Plane to, int64_t rows, int64_t length) {
  constexpr int64_t kSide = hn::MaxLanes(hn::CappedTag<T, 16 / sizeof(T)>());
  // The last square of a row or column may overlap the one before.
  for (int64_t row = 0; row < rows; row += kSide) {
    for (int64_t column = 0; column < length; column += kSide) {
      const int64_t r = std::min(row, rows - kSide);
      const int64_t c = std::min(column, length - kSide);
      transposeSquare<T>(from.row(r).from(c).data, from.pitch, to.row(c).from(r).data, to.pitch);
    }
  }
}

void transposePlane(const Plane& from, const Plane& to, int64_t rows, int64_t length) {
  if (from.first.step == 2) return transposeSquares<uint16_t>(from, to, rows, length);
  transposeSquares<uint32_t>(from, to, rows, length);
}

float sum(const float* in, size_t length) {
  // Summing each half by itself keeps the rounding error of a long row small.
  if (constexpr size_t kBlock = 4096; length > kBlock) {
    const size_t half = std::bit_floor(length - 1);
    return sum(in, half) + sum(in + half, length - half);
  }
  Vector sums = splat(0);
  forEachVector(length,
                [&](size_t i, size_t count) ZESIM_INLINED { sums = hn::Add(sums, load(in + i, count)); });
  return total(sums);
}

void addRows(const float* in, int64_t pitch, int64_t rows, float* sums, size_t length) {
  forEachVector(length, [&](size_t i, size_t count) ZESIM_INLINED {
    std::array both = {splat(0), splat(0)};
    for (int64_t row = 0; row < rows; ++row)
      both = {both[1], hn::Add(both[0], load(in + row * pitch + i, count))};
    store(hn::Add(load(sums + i, count), hn::Add(both[0], both[1])), sums + i, count);
  });
}

float center(const float* in, float* out, size_t length, float offset) {
  Vector squares = splat(0);
  forEachVector(length, [&](size_t i, size_t count) ZESIM_INLINED {
    const Vector centered = hn::Sub(load(in + i, count, offset), splat(offset));
    squares = hn::MulAdd(centered, centered, squares);
    store(centered, out + i, count);
  });
  return total(squares);
}

void scale(const float* in, float* out, size_t length, float factor) {
  forEachVector(length, [&](size_t i, size_t count) ZESIM_INLINED {
    store(hn::Mul(load(in + i, count), splat(factor)), out + i, count);
  });
}

void softmax(const float* in, float* out, size_t length, float extraLogit) {
  Vector peaks = splat(extraLogit);
  forEachVector(length, [&](size_t i, size_t count)
                            ZESIM_INLINED { peaks = hn::Max(peaks, load(in + i, count, -kInfinity)); });
  const float peak = largest(peaks);
  Vector sums = splat(0);
  forEachVector(length, [&](size_t i, size_t count) ZESIM_INLINED {
    const Vector weight = exponential(hn::Sub(load(in + i, count, -kInfinity), splat(peak)));
    sums = hn::Add(sums, weight);
    store(weight, out + i, count);
  });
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
HWY_EXPORT(extremesOf);
HWY_EXPORT(finishPlane);
HWY_EXPORT(transposePlane);
HWY_EXPORT(sum);
HWY_EXPORT(addRows);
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
Extremes extremesOf(const float* in, size_t length) { return HWY_DYNAMIC_DISPATCH(extremesOf)(in, length); }
Extremes finishPlane(const FinishedPlane& plane) { return HWY_DYNAMIC_DISPATCH(finishPlane)(plane); }
void transposePlane(const Plane& from, const Plane& to, int64_t rows, int64_t length) {
  HWY_DYNAMIC_DISPATCH(transposePlane)(from, to, rows, length);
}
float sum(const float* in, size_t length) { return HWY_DYNAMIC_DISPATCH(sum)(in, length); }
void addRows(const float* in, int64_t pitch, int64_t rows, float* sums, size_t length) {
  HWY_DYNAMIC_DISPATCH(addRows)(in, pitch, rows, sums, length);
}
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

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

HWY_BEFORE_NAMESPACE();
namespace zesim::sim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE Vector splat(float value) { return hn::Set(Floats(), value); }

// The first `count` elements, and `padding` in the other lanes.
template <typename Tag, typename T>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const T* in, size_t count, T padding) {
  if (HWY_LIKELY(count >= hn::Lanes(tag))) return hn::LoadU(tag, in);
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
  std::array<T, hn::MaxLanes(Tag())> lanes;
  hn::StoreU(values, tag, lanes.data());
  std::copy_n(lanes.data(), count, out);
}
HWY_INLINE void store(Vector values, float* out, size_t count) { store(Floats(), values, out, count); }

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

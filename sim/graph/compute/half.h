#pragma once

#include "sim/core/tensor/view.h"

namespace zesim::sim {

inline constexpr float kLargestHalf = 65504.0F;
// From here on a value would round to infinity.
inline constexpr float kHalfOverflow = 65520.0F;

// Attention masks hold such values on purpose, and work just as well saturated.
inline constexpr float kMaskMagnitude = 1e30F;

// Copies floats, rounding each to the nearest fp16 value and saturating, as the DPU does. The views
// may be the same. Returns the largest magnitude in `from`, not counting NaN.
float roundToHalf(const View& from, const View& to);

}  // namespace zesim::sim

#include "sim/graph/compute/depthwise_loops.h"

#include "sim/graph/compute/product_loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/graph/compute/depthwise_loops.cpp"
#include <hwy/foreach_target.h>

#include "sim/graph/compute/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace zesim::sim::HWY_NAMESPACE {
namespace {

// The taps of one output that fall on the input.
struct Taps {
  int64_t first;
  int64_t end;
  int64_t input;  // under the first

  static Taps of(const DepthwiseImage::Axis& axis, int64_t output) {
    const int64_t start = output * axis.stride - axis.padBefore;
    int64_t first = 0;
    int64_t end = axis.kernel;
    while (first < end && start + first * axis.dilation < 0) ++first;
    while (end > first && start + (end - 1) * axis.dilation >= axis.inputs) --end;
    return {first, end, start + first * axis.dilation};
  }
};

// Neighbours in a row, with the same taps, share each weight that is fetched.
template <size_t Outputs, bool IsWhole>
HWY_INLINE void sumBlock(const DepthwiseImage& p, const float* in, float* out, const float* weights,
                         int64_t rows, int64_t columns, size_t count) {
  const int64_t pitch = roundUp(p.channels, kLanes);
  const int64_t step = p.across.stride * p.across.inputPitch;
  Vector sums[Outputs];
  ZESIM_UNROLLED for (size_t i = 0; i < Outputs; ++i) sums[i] = splat(0);
  for (int64_t row = 0; row < rows; ++row) {
    const float* values = in + row * p.down.dilation * p.down.inputPitch;
    const float* factors = weights + row * p.across.kernel * pitch;
    for (int64_t column = 0; column < columns;
         ++column, values += p.across.dilation * p.across.inputPitch, factors += pitch) {
      const Vector weight = hn::LoadU(Floats(), factors);
      ZESIM_UNROLLED for (size_t i = 0; i < Outputs; ++i) sums[i] =
          hn::MulAdd(load(values + i * step, IsWhole ? SIZE_MAX : count), weight, sums[i]);
    }
  }
  ZESIM_UNROLLED for (size_t i = 0; i < Outputs; ++i)
      store(sums[i], out + i * p.across.outputPitch, IsWhole ? SIZE_MAX : count);
}

template <size_t Outputs>
HWY_NOINLINE void sumChannels(const DepthwiseImage p, const Taps& down, const Taps& across, float* out) {
  const float* in = p.in + down.input * p.down.inputPitch + across.input * p.across.inputPitch;
  const float* weights =
      p.weights + (down.first * p.across.kernel + across.first) * roundUp(p.channels, kLanes);
  const int64_t rows = down.end - down.first;
  const int64_t columns = across.end - across.first;
  const size_t whole = p.channels / lanes() * lanes();
  for (size_t c = 0; c < whole; c += lanes())
    sumBlock<Outputs, true>(p, in + c, out + c, weights + c, rows, columns, 0);
  if (whole == static_cast<size_t>(p.channels)) return;
  if (whole == 0) return sumBlock<Outputs, false>(p, in, out, weights, rows, columns, p.channels);
  // A last vector that overlaps the one before computes some channels twice, to the same bits.
  const size_t last = p.channels - lanes();
  sumBlock<Outputs, true>(p, in + last, out + last, weights + last, rows, columns, 0);
}

void convolveDepthwise(const DepthwiseImage& p) {
  const auto isInside = [&](int64_t x) {
    const Taps taps = Taps::of(p.across, x);
    return taps.end - taps.first == p.across.kernel;
  };
  int64_t first = 0;
  int64_t end = p.across.outputs;
  while (first < end && !isInside(first)) ++first;
  while (end > first && !isInside(end - 1)) --end;
  for (int64_t y = 0; y < p.down.outputs; ++y) {
    const Taps down = Taps::of(p.down, y);
    for (int64_t x = 0; x < p.across.outputs;) {
      const int64_t alike = x < first ? 1 : end - x;
      const int64_t count = alike >= 8 ? 8 : alike >= 4 ? 4 : alike >= 2 ? 2 : 1;
      (count == 8   ? sumChannels<8>
       : count == 4 ? sumChannels<4>
       : count == 2 ? sumChannels<2>
                    : sumChannels<1>)(p, down, Taps::of(p.across, x),
                                      p.out + y * p.down.outputPitch + x * p.across.outputPitch);
      x += count;
    }
  }
}

}  // namespace
}  // namespace zesim::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace zesim::sim {

HWY_EXPORT(convolveDepthwise);
void convolveDepthwise(const DepthwiseImage& image) { HWY_DYNAMIC_DISPATCH(convolveDepthwise)(image); }

}  // namespace zesim::sim
#endif

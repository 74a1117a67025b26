#pragma once

#include "sim/graph/ops/site.h"

namespace zesim::sim {

// How a kernel moves over the spatial axes of a convolution or pooling. Those follow N and C.
struct SlidingWindow {
  Dims input;
  Dims kernel;
  Dims strides;
  Dims dilations;
  Dims padsBefore;
  Dims padsAfter;
  Dims spreads;  // the distance between inputs, with zeros between them
  Dims output;

  // From the layer's attributes and the shape of its first input.
  static SlidingWindow read(const Site& site, const Dims& kernel);
  // Of the ordinary convolution, with its kernel reversed, that equals a transposed one.
  static SlidingWindow readTransposed(const Site& site, const Dims& kernel);

  [[nodiscard]] Dims resultShape(int64_t batch, int64_t channels) const;
  // The inputs under `result`, halo included, with its N and C. Padding is not part of it.
  [[nodiscard]] Box window(const Box& result) const;
  // The padding that lies before `window` when computing `result`. Rows missing from a window thus
  // count as padding, and give wrong numbers, as a wrong halo would on the device.
  [[nodiscard]] Dims padsBeforeWindow(const Box& window, const Box& result) const;
};

}  // namespace zesim::sim

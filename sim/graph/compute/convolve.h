#pragma once

#include "sim/graph/compute/matrix.h"

namespace zesim::sim {

// One number for each spatial axis.
struct ConvolutionSteps {
  Dims strides;
  Dims dilations;
  Dims padsBefore;
  Dims spreads;  // the distance between inputs, with zeros between them. Above 1 only if it is transposed
};

// `source` and `destination` have their channels first in the shape, though best last in memory, and no batch
// axis. `weights` is groups, a group's outputs, its inputs, then the kernel. Whatever `source` lacks to fill
// `destination` is taken as padding.
void convolve(const Multiplier& multiplier, const View& source, const View& weights, const View& destination,
              const ConvolutionSteps& steps);

}  // namespace zesim::sim

#pragma once

#include "sim/graph/plan/data/dataflow.h"

namespace zesim::sim {

// Steps that the device runs as one layer, with no rounding between them. Each after the first is
// element-wise, and takes the result of the one before it and nothing else but a constant.
struct Fusion {
  std::vector<const FlowStep*> steps;
  bool higherPrecision = false;
  // It multiplies the sums of an integer product, by a scale that is not rounded.
  bool scalesIntegers = false;
};

// In the higher-precision list, this stands for the addition of epsilon to a mean of squares.
inline constexpr std::string_view kAddOfEpsilon = "Add_RMSNorm";

// In an order that they can run in. `higherPrecision` holds the op types that are not rounded to fp16.
std::vector<Fusion> fuse(const Dataflow& flow, const std::vector<std::string>& higherPrecision);

}  // namespace zesim::sim

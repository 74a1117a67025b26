#pragma once

#include "sim/graph/plan/data/dataflow.h"

namespace zesim::sim {

// Lets a matrix product read quantised weights that arrive as an argument, in place of the layers that would
// convert, shift and scale all of them on every run.
void fuseDequantization(Dataflow& flow);

}  // namespace zesim::sim

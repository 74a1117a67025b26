#pragma once

#include "sim/graph/plan/plan.h"

namespace zesim::sim {

// Cuts every layer into one segment for each of the plan's clusters: evenly over height if it can.
void tile(Plan& plan);

}  // namespace zesim::sim

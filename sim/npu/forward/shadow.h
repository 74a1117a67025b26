#pragma once

#include "sim/forward/front.h"

namespace zesim::sim {

// Runs a submission on the device and, from copies of its memory, on the simulator, and compares the outputs
// of its graphs. It waits for the device before and after, so that no command writes while it copies.
ze_result_t shadowGraphs(const Submission& submission);

}  // namespace zesim::sim

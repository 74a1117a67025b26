#pragma once

#include "sim/graph/exec/program.h"
#include "tests/support/ir.h"

namespace zesim::test {

// The plan points into `ir`.
sim::Plan planOf(const Ir& ir, const std::string& config = "",
                 const sim::Profile& profile = sim::findProfile());

// Runs a plan whose arguments are f32, with one output.
std::vector<float> runOnFloats(sim::Plan plan, std::vector<std::vector<float>> inputs);

// Seeded, between -1 and 1, and exact in fp16.
std::vector<float> someFloats(int64_t count, unsigned seed = 0);

}  // namespace zesim::test

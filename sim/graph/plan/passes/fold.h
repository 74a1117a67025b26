#pragma once

#include "sim/graph/plan/data/arguments.h"
#include "sim/graph/plan/data/dataflow.h"

namespace zesim::sim {

// Makes and checks the op of every layer that an output needs, and computes those that depend on no input.
// A layer that zesim lacks gets steps without an op if it `delegates`, and else throws Problem::NotSimulated.
Dataflow foldConstants(const Model& model, const std::vector<Argument>& arguments, bool delegates);

}  // namespace zesim::sim

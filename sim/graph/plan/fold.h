#pragma once

#include "sim/graph/plan/arguments.h"
#include "sim/graph/plan/dataflow.h"

namespace zesim::sim {

// Makes and checks the op of every layer, computes those that depend on no input, and drops those that
// no output needs. Throws Problem::NotSimulated, naming every op that zesim lacks.
Dataflow foldConstants(const Model& model, const std::vector<Argument>& arguments);

}  // namespace zesim::sim

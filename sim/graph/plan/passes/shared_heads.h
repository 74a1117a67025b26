#pragma once

#include "sim/graph/plan/data/dataflow.h"

namespace zesim::sim {

// Where several heads of attention share keys and values, a model repeats those with Unsqueeze, Broadcast and
// Reshape. This lets its products read the originals.
void shareHeads(Dataflow& flow);

}  // namespace zesim::sim

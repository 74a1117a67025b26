#pragma once

#include "sim/graph/plan/data/plan.h"
#include "sim/graph/plan/passes/fuse.h"

namespace zesim::sim {

// Gives every tensor a home, a type and an order in memory, and turns fusions into layers that are not
// yet tiled. Wider float inputs get a layer that brings them to fp16, unless nothing `rounds`.
Plan place(const Dataflow& flow, const std::vector<Fusion>& fusions, std::vector<Argument> arguments,
           bool rounds);

}  // namespace zesim::sim

#pragma once

#include "sim/commands/graph_signature.h"

namespace zesim::sim {

// When a graph ends: warns if strides were enabled, and every run did without.
void checkStridesWereBound(const GraphSignature& graph);

}  // namespace zesim::sim

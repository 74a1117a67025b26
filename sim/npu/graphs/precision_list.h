#pragma once

#include <memory>

#include "sim/graph/plan/data/plan.h"

namespace zesim::sim {

// Warns of names in a graph's compute-layers-with-higher-precision that match no layer. A pipeline gives one
// list to all its graphs, so for a real op's name that waits until the last of the results has been let go.
std::shared_ptr<const void> watchPrecisionList(const std::vector<std::string>& list, const Plan& plan);

}  // namespace zesim::sim

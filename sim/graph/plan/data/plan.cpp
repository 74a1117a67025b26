#include "sim/graph/plan/data/plan.h"

namespace zesim::sim {

std::string_view nameOf(Strategy strategy) {
  constexpr std::array kNames = {
      "none",           "Clustering",    "SplitOverHeight", "SplitOverHeightOverlapped", "SplitOverKernel",
      "SplitOverWidth", "SplitOverBatch"};
  return kNames[static_cast<size_t>(strategy)];
}

}  // namespace zesim::sim

#pragma once

#include "sim/graph/plan/data/plan.h"

namespace zesim::sim {

// The boxes of a layer that the host's threads take, one at a time.
struct Tasks {
  std::vector<Segment> segments;
  bool areWorthSpreading;

  // The plan's segments, joined or cut further to suit this host.
  static Tasks of(const Plan& plan, const Layer& layer);
  // For only that box of the result.
  static Tasks of(const Plan& plan, const Layer& layer, const Box& box);
};

// Layers in a row, of which each can compute a box from the same box of those before it. A thread takes a box
// through all of them while that is in its cache, and waits for the others only once.
struct Chain {
  static constexpr size_t kLongest = 6;
  size_t first;
  size_t end;
};

// The chains cover all layers. Gives each later layer of a chain the boxes of its first.
std::vector<Chain> formChains(const Plan& plan, std::vector<Tasks>& tasks);

}  // namespace zesim::sim

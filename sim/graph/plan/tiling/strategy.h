#pragma once

#include "sim/graph/plan/tiling/splitter.h"

namespace zesim::sim {

// What lies around a layer, as far as that sways its strategy.
struct Neighbours {
  Strategy producer = Strategy::None;
  bool includeDepthToSpace = false;
};

// Chosen from the layer's whole shape, before any pieces are cut.
Strategy chooseStrategy(const Splitter& splitter, const Neighbours& neighbours);

// The fewest pieces that each fit a cluster's memory, or none if no cut does.
std::vector<Piece> findPieces(const Splitter& splitter, Strategy strategy);

}  // namespace zesim::sim

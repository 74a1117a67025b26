#pragma once

#include "sim/graph/ops/op.h"

namespace zesim::sim {

// How DepthToSpace and SpaceToDepth number the channels of their deep side.
struct BlockLayout {
  int64_t size;      // of a block, along each spatial axis
  bool blocksFirst;  // the position in the block varies slowest, rather than the channel
};

// `op` must be one of the two.
BlockLayout blockLayoutOf(const Op& op);

}  // namespace zesim::sim

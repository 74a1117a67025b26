#pragma once

#include "sim/graph/plan/plan.h"

namespace zesim::sim {

// Where a plan's buffers lie in one block of memory. Buffers that are never alive together share room.
struct WorkspaceLayout {
  std::vector<int64_t> offsets;
  int64_t bytes = 0;

  // Throws Problem::TooLarge if the block would not fit in the host's memory.
  static WorkspaceLayout of(const Plan& plan);
};

}  // namespace zesim::sim

#pragma once

#include <vector>

#include "sim/schedule/lane.h"

namespace zesim::sim {

// In front of a real driver, the simulator's objects mirror that driver's, so that the checks can read them.
// This is what one call did to them.
struct Mirroring {
  struct Submitted {
    size_t list;  // its place in the call
    SharedJob job;
    std::vector<SharedCommand> commands;  // only if they are to be kept
  };
  bool keepsCommands = false;
  Rehearse rehearse;
  std::vector<Submitted> submitted;
};

}  // namespace zesim::sim

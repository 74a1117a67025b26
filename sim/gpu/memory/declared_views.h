// The views that a program declares by address, through zesim/declare.h or Python's zesim.view.
#pragma once

#include "sim/commands/allocation.h"
#include "sim/jit/run/launch.h"

namespace zesim::sim {

// Gives a pointer into that allocation the latest view that starts at it, if there is one.
void bindDeclaredView(jit::Argument& pointer, const std::shared_ptr<Allocation>& allocation);

}  // namespace zesim::sim

#pragma once

#include "tools/cli/host/environment.h"

namespace zesim::cli {

// Checks each link between a program and the simulated device, prints a line for each, and returns
// 1 if one is broken.
int doctor(const MachineOptions& options);

}  // namespace zesim::cli

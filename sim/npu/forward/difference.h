#pragma once

#include <filesystem>

#include "sim/commands/command.h"

namespace zesim::sim {

// Writes a folder that `zesim scenario` replays. The graph's views hold its inputs and the simulator's
// outputs. `fromDevice` has, by argument, the device's outputs where they are known. Only the first
// difference of each model is kept.
void saveDifference(const std::filesystem::path& dumpFolder, const Command& graph,
                    const std::vector<View>& fromDevice, double tolerance);

}  // namespace zesim::sim

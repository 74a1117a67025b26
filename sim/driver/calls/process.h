#pragma once

#include <level_zero/ze_api.h>

#include "sim/process/process.h"

namespace zesim::sim {

// Made on first use, from the environment, and never destroyed, since calls may come from exit handlers.
// If both drivers are loaded, they get the same one.
Process& process();
inline Scheduler& scheduler() { return process().scheduler; }

// The drivers export nothing but their getters, so one asks the other's Global getter with this version.
inline constexpr uint32_t kAskForProcess = 0x5a45'0001;
void* processAnchor();

}  // namespace zesim::sim

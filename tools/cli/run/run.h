#pragma once

#include "tools/cli/host/environment.h"

namespace zesim::cli {

// As typed. Empty means the default.
struct RunOptions {
  MachineOptions machine;
  std::string report;
  std::string junit;
  std::string failOn;
  std::vector<std::string> require;
};

// What --fail-on takes. The first is the default.
inline std::vector<std::string_view> failOnChoices() { return {"error", "warning", "never"}; }

// Runs the command on the simulator, and returns the exit status of `zesim run`.
// Throws sim::Error, before the command starts, if an option is invalid.
int run(const RunOptions& options, char** command);

}  // namespace zesim::cli

#pragma once

#include "sim/core/settings.h"

namespace zesim::cli {

// What the user said about the simulated machine, as typed. Empty means the default.
struct MachineOptions {
  sim::SettingTexts settings;
  std::string loader;
};

// What puts zesim in front of a program.
struct Environment {
  sim::Settings settings;
  bool usesBundledLoader;
  sim::Variables variables;

  // Throws sim::Error if an option is invalid or a part of zesim is missing.
  static Environment make(const MachineOptions& options);

  // To this process, for its children to inherit.
  void apply() const;
  // As commands for a POSIX shell.
  [[nodiscard]] std::string toShell() const;
};

// Takes zesim's own loader off the library search path, by starting this program again if it is there.
// Otherwise, under `zesim env` or a nested `zesim run`, it would pass for the system's.
void leaveBundledLoader(char** arguments);

}  // namespace zesim::cli

#pragma once

#include <filesystem>

#include "sim/core/settings/settings.h"
#include "zesim/target.h"

namespace zesim::cli {

// What the user said about the machine, as typed. Empty means the default.
struct MachineOptions {
  sim::SettingTexts settings;
  std::string loader;
  std::string target;
  std::string scenario;
};

// What --loader takes. The first is the default.
inline std::vector<std::string_view> loaderChoices() { return {"auto", "system", "bundled"}; }

// What puts the target in front of a program.
struct Environment {
  Target target;
  sim::Settings settings;
  bool usesBundledLoader;
  sim::Variables variables;  // an empty value unsets one

  // Throws if an option is invalid, a part of zesim is missing, or hardware is wanted and not there.
  static Environment make(const MachineOptions& options);

  // Those of zesim's that are in use.
  [[nodiscard]] std::vector<std::filesystem::path> drivers() const;

  // To this process, for its children to inherit.
  void apply() const;
  // As commands for a POSIX shell.
  [[nodiscard]] std::string toShell() const;
};

// Throws if the target is hardware and the option was given.
void refuseOnHardware(Target target, std::string_view variable, bool given);

// Takes zesim's own loader off the library search path, by starting this program again if it is there.
// Otherwise, under `zesim env` or a nested `zesim run`, it would pass for the system's.
void leaveBundledLoader(char** arguments);

}  // namespace zesim::cli

#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "sim/core/findings/rules.h"
#include "sim/core/settings/compiler.h"
#include "sim/core/settings/extra_checks.h"
#include "sim/core/settings/row_view.h"

namespace zesim::sim {

using Variables = std::vector<std::pair<std::string, std::string>>;

// What the user asked of the drivers, as typed. It travels to them in environment variables.
// An empty text means the default.
struct SettingTexts {
  std::string device;
  std::string driver;
  std::string tiles;
  std::string compiler;
  std::string compilerTimeout;
  std::string noDelegate;
  std::string delegateTimeout;
  std::string dump;
  std::string trace;
  std::string schedule;
  std::string jobTime;
  std::string memory;
  std::string kernelRounds;
  std::string precision;
  std::string numerics;
  std::string threads;
  std::string tolerance;
  std::string views;  // these four are lists, with commas
  std::string faults;
  std::string allow;
  std::string checks;

  static SettingTexts fromEnvironment();
  // Takes from `other` what is empty here.
  void fillFrom(const SettingTexts& other);
  // The variables for the settings that are not empty.
  [[nodiscard]] Variables toVariables() const;
};

// One of `allowed`, in any letter case; the first if `text` is empty. Throws Problem::BadSetting.
std::string_view parseChoice(std::string_view option, std::string_view text,
                             const std::vector<std::string_view>& allowed);
// The words that --check, --compiler, --precision or --schedule takes. None for another option.
std::vector<std::string_view> choicesOf(std::string_view option);

// The one of `names` that `text` is, in any letter case. Throws Problem::BadSetting, suggesting the nearest.
std::string_view findName(std::string_view what, std::string_view text,
                          std::span<const std::string_view> names);
Rule parseRule(std::string_view id);

// For one step of a delegated layer. Plans are made without settings, so this reads its variable itself.
std::chrono::seconds delegateTimeLimit();

struct GpuProduct;

struct Settings {
  Profile profile;
  const GpuProduct* gpu;
  int tiles;  // 0 leaves it to the platform and the performance hint
  Judge judge;
  bool delegate;
  std::string dumpFolder;
  bool hasNpu;
  // With no device named, a driver that is loaded at all has its device.
  bool hasGpu;
  bool namesGpu;
  bool eager;
  std::chrono::nanoseconds jobTime;
  size_t memory;  // for allocations and graphs
  uint64_t kernelRounds;
  bool roundsToHalf;
  std::string numericsFile;
  double tolerance;                     // of a shadow, or of the numerics
  std::vector<std::string> allowances;  // RULE, or RULE:PATTERN
  ExtraChecks checks;
  std::vector<DeclaredView> views;

  // Throws Problem::BadSetting.
  static Settings parse(const SettingTexts& texts);
};

}  // namespace zesim::sim

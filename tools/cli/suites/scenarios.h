#pragma once

#include <optional>

#include "tools/cli/host/environment.h"

namespace zesim::cli {

struct ScenarioOptions {
  MachineOptions machine;
  std::vector<std::string> files;
  std::string junit;
  std::string save;
  // Set only in the process that plays one case of one file.
  std::optional<size_t> onlyCase;
};

// `zesim scenario`. Throws, before anything runs, if a file has a mistake.
int playScenarios(const ScenarioOptions& options);

}  // namespace zesim::cli

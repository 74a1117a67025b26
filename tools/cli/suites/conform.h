#pragma once

#include "tools/cli/host/environment.h"

namespace zesim::cli {

struct ConformOptions {
  MachineOptions machine;
  std::string json;
  std::string junit;
  std::string filter;
  bool list = false;
  std::vector<std::string> compare;
};

// `zesim conform`.
int conform(const ConformOptions& options);

}  // namespace zesim::cli

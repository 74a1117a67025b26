// One case of a scenario file, checked as far as that needs no device. docs/scenarios.md gives the format.
#pragma once

#include "sim/core/settings/settings.h"
#include "tools/scenario/c4_mix.h"
#include "tools/scenario/network.h"

namespace zesim::scenario {

struct BufferPlan {
  Type type;
  Shape shape;
  std::optional<Field> values;
};

struct BindingPlan {
  Field field;         // its key is the argument
  std::string buffer;  // empty for a dense buffer of the argument's own
  Layout layout;
  std::optional<Field> values;
};

struct Expectation {
  // One for each run. A failure before the first run counts as its result.
  std::vector<ze_result_t> results = {ZE_RESULT_SUCCESS};
  std::optional<std::string> call;
  std::vector<std::string> log;
  std::vector<sim::Rule> findings;
  std::vector<Field> values;
  std::vector<std::pair<Field, Path>> paths;
  std::optional<double> tolerance;
};

struct Scenario {
  sim::SettingTexts machine;
  Network network;
  bool compileOnly = false;
  std::map<std::string, BufferPlan> buffers;
  std::vector<BindingPlan> bindings;
  Expectation expected;
  std::optional<C4Mix> c4;  // in place of the network and its bindings

  static Scenario read(const Field& root);
};

// The top-level keys alone, which is all that `zesim run --scenario` takes from a file.
sim::SettingTexts readMachine(const Field& root);

}  // namespace zesim::scenario

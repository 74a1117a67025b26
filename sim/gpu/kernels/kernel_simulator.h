#pragma once

#include "sim/driver/objects/context.h"
#include "sim/jit/run/launch.h"

namespace zesim::sim {

inline constexpr int64_t kMostGroups = INT64_MAX / jit::kLargestGroup;

// Wide enough for any counts that a program can give.
inline __int128 countGroups(const jit::Launch& launch) {
  return __int128{launch.groups[0]} * launch.groups[1] * launch.groups[2];
}

// How many groups a launch has.
struct Grid {
  ze_group_count_t groups{};
  bool isCooperative = false;
  // Of an indirect launch: where the device finds the counts when it starts. If it is one of several, it runs
  // only if the number at `launches` is above its `position`.
  const ze_group_count_t* counts = nullptr;
  const uint32_t* launches = nullptr;
  uint32_t position = 0;
};

struct KernelPayload {
  jit::Launch launch;
  std::shared_ptr<const Context> context;
  std::shared_ptr<const std::vector<std::string>> roles;  // of its arguments
  Grid grid;
  // In front of a real driver: why the simulator cannot run it. The rest is then empty.
  std::string obstacle;

  [[nodiscard]] Touch touchOf(jit::Footprint::Part part) const;
};

// The GPU's back end.
std::unique_ptr<Backend> makeKernelSimulator();

}  // namespace zesim::sim

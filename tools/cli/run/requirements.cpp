#include "tools/cli/run/requirements.h"

#include <unistd.h>

#include <algorithm>

#include "sim/core/settings/gpu_products.h"
#include "sim/core/settings/settings.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"

namespace zesim::cli {
namespace {

using sim::Rule;
using sim::Stat;

constexpr std::string_view kNoFallback = "no-fallback";

struct RequiredUse {
  std::string_view name;
  Stat stat;
  bool isOnGpu;
  std::string_view ifUnmet;
  std::string_view advice;  // for a machine that has the device
};

constexpr std::string_view kMayHaveFallenBack =
    "The program may have fallen back to the CPU; `zesim doctor` checks the set-up";

constexpr auto kUses = std::to_array<RequiredUse>({
    {"npu", Stat::Executions, false, "no graph ran on the NPU", kMayHaveFallenBack},
    {"gpu", Stat::KernelLaunches, true, "no kernel ran on the GPU", kMayHaveFallenBack},
    {"strides", Stat::StridedBindings, false, "no graph ran on a non-dense view",
     "OpenVINO passes an ROI's strides only if its port is named in NPU_ENABLE_STRIDES_FOR, and silently "
     "copies it unless its parent is NPU memory, such as a tensor from the NPU context's create_host_tensor"},
});

std::string adviceFor(const RequiredUse& use, const Environment& environment, bool commandSucceeded) {
  const sim::Settings& settings = environment.settings;
  if (use.isOnGpu ? settings.namesGpu : settings.hasNpu) {
    if (use.stat == Stat::StridedBindings && environment.target == Target::Sim &&
        !settings.profile.compilesStrides())
      return fmt::format("{} with driver {} has no strides", settings.profile.device->title,
                         toString(settings.profile.release->version));
    return std::string(commandSucceeded ? use.advice : "The command failed, perhaps before it got that far");
  }
  const std::string_view kind = use.isOnGpu ? "GPU" : "NPU";
  if (environment.target != Target::Sim) return fmt::format("No {} was found on this machine", kind);
  return fmt::format("No {} is simulated unless --device names one, such as {}", kind,
                     use.isOnGpu ? sim::kGenericGpu : sim::kDefaultDevice);
}

// A stale binary in a cache is refused too, but the client then compiles the model anew.
bool keptFromNpu(const sim::Finding& finding) {
  if (finding.rule == Rule::LayersLeftOut) return true;
  const bool refuses = finding.rule == Rule::GraphRefused || finding.rule == Rule::CompilerWouldCrash ||
                       finding.rule == Rule::CompilerCrashed || finding.rule == Rule::FaultInjected;
  return refuses && finding.message.find("INVALID_NATIVE_BINARY") == std::string::npos &&
         (finding.rule != Rule::FaultInjected || finding.message.starts_with("pfnCreate"));
}

}  // namespace

Requirements allRequirements() {
  Requirements names;
  std::ranges::transform(kUses, std::back_inserter(names), &RequiredUse::name);
  names.push_back(kNoFallback);
  return names;
}

Requirements parseRequirements(const std::vector<std::string>& lists, Target target) {
  Requirements requirements;
  for (const std::string& list : lists) {
    for (const std::string& word : sim::split(list, ',')) {
      const auto name = sim::parseChoice("--require", word, allRequirements());
      require(name != kNoFallback || target == Target::Sim, sim::Problem::BadSetting,
              "Only the simulator can honour --require {}, but the target is {}.", name, nameOf(target));
      if (std::ranges::count(requirements, name) == 0) requirements.push_back(name);
    }
  }
  return requirements;
}

void judgeRequirements(Report& report, const Requirements& requirements, const Environment& environment,
                       bool commandSucceeded) {
  const auto add = [&](Rule rule, const std::string& message) {
    report.findings.push_back({rule, message, 1, getpid()});
  };
  for (const std::string_view name : requirements) {
    if (name != kNoFallback) {
      const RequiredUse& use = *std::ranges::find(kUses, name, &RequiredUse::name);
      if (report.total(use.stat) == 0)
        add(Rule::RequirementUnmet, fmt::format("--require {}: {}. {}.", name, use.ifUnmet,
                                                adviceFor(use, environment, commandSucceeded)));
      continue;
    }
    for (const sim::Finding& finding : std::vector(report.findings)) {
      if (!commandSucceeded || !keptFromNpu(finding)) continue;
      add(Rule::RequirementUnmet,
          fmt::format("--require {}: the program went on without what the NPU refused. {}", name,
                      finding.message));
    }
  }
  if (report.total(Stat::Commands) == 0 && commandSucceeded && !report.reaches(sim::Severity::Error))
    add(Rule::NothingRan, "The command ran no job on the device.");
}

}  // namespace zesim::cli

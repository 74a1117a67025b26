#include "tools/cli/host/environment.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "sim/core/system/places.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"
#include "sim/driver/calls/faults.h"
#include "sim/graph/judge/intel/ask.h"
#include "tools/cli/host/installation.h"
#include "tools/scenario/scenario.h"
#include "zesim/abi/zesim.h"
#include "zesim/device.h"

namespace zesim::cli {
namespace {

using sim::Problem;
using sim::require;

constexpr const char* kSearchPath = "LD_LIBRARY_PATH";
constexpr const char* kSyclPool = "UR_L0_USM_ALLOCATOR";
constexpr const char* kSyclImmediateLists = "UR_L0_USE_IMMEDIATE_COMMANDLISTS";

std::string searchPath() {
  const char* value = std::getenv(kSearchPath);
  return value == nullptr ? "" : value;
}

bool choosesBundledLoader(std::string_view choice) {
  const auto word = sim::parseChoice("--loader", choice, loaderChoices());
  if (word == "bundled") return true;
  const SystemLoader system = SystemLoader::probe();
  require(word == "auto" || !system.path.empty(), Problem::BadSetting,
          "--loader system was asked for, but there is no libze_loader.so.1 on the library search path.");
  return word == "auto" && !system.isUsable();
}

// Made now, so that a bad path shows at once. Absolute, since the program may change its directory.
std::string prepareFolder(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  require(!error, Problem::BadSetting, "Cannot create the folder '{}': {}.", folder.string(),
          error.message());
  return absolute(folder);
}

std::string inWords(const std::vector<Target>& targets) {
  std::vector<std::string_view> others;
  for (const Target each : targets) {
    if (each != Target::Sim) others.push_back(nameOf(each));
  }
  if (others.empty()) return "the simulator";
  const std::string named = fmt::format("the target {}", fmt::join(others, " or "));
  // Only --tolerance leaves the simulator out, which takes it beside --numerics.
  return others.size() < targets.size() ? "the simulator or " + named : named + ", or --numerics,";
}

void requireHonoured(Target target, std::string_view variable, const std::vector<Target>& honouredBy) {
  if (std::ranges::count(honouredBy, target) > 0) return;
  std::string flag = sim::lowerCase(variable.substr(variable.find('_') + 1));
  std::ranges::replace(flag, '_', '-');
  sim::fail(Problem::BadSetting, "Only {} can honour --{} ({}), but the target is {}.", inWords(honouredBy),
            flag, variable, nameOf(target));
}

void refuseWhatTheTargetLacks(Target target, const sim::SettingTexts& settings) {
  using enum Target;
  // The rest are the simulator's alone.
  const std::map<std::string_view, std::vector<Target>> honouredBy = {
      {"ZESIM_ALLOW", {Sim, Checked, Shadow}},
      {"ZESIM_DUMP", {Sim, Checked, Shadow}},
      {"ZESIM_FAULT", {Sim, Checked, Shadow}},
      {"ZESIM_TRACE", {Sim, Checked, Shadow}},
      {"ZESIM_KERNEL_ROUNDS", {Sim, Shadow}},
      {"ZESIM_NO_DELEGATE", {Sim, Shadow}},
      {"ZESIM_PRECISION", {Sim, Shadow}},
      {"ZESIM_THREADS", {Sim, Shadow}},
      {"ZESIM_VIEW", {Sim, Shadow}},
      {"ZESIM_DELEGATE_TIMEOUT", {Sim, Shadow}},
      {"ZESIM_TOLERANCE", settings.numerics.empty() ? std::vector{Shadow} : std::vector{Sim, Shadow}}};
  for (const auto& [variable, value] : settings.toVariables()) {
    const auto found = honouredBy.find(variable);
    requireHonoured(target, variable, found == honouredBy.end() ? std::vector{Sim} : found->second);
  }
}

// Names zesim's drivers to the loader.
void addDrivers(Environment& environment) {
  for (const auto& part : {npuDriverPath(), bundledLoaderPath()}) {
    require(exists(part), Problem::BadSetting, "This zesim is incomplete: {} is missing.", part.string());
  }
  // SYCL's pool rounds sizes up and packs small arrays together, which would hide overruns. So it is to
  // hold nothing. With no pool at all, async_free would free at once.
  if (std::getenv(kSyclPool) == nullptr) environment.variables.emplace_back(kSyclPool, "1;0;0,0,4K");
  // SYCL's first adapter may else give each kernel an execute call, and those hide a missing dependency.
  if (environment.settings.checks.races && std::getenv(kSyclImmediateLists) == nullptr)
    environment.variables.emplace_back(kSyclImmediateLists, "1");
  std::vector<std::string> folders;
  if (environment.usesBundledLoader) folders.push_back(bundledLoaderPath().parent_path());
  // A comma would split the loader's list of drivers (rule K1), so they are then found by their names.
  const bool byName = npuDriverPath().string().find(',') != std::string::npos;
  if (byName) folders.push_back(npuDriverPath().parent_path());
  std::vector<std::string> drivers;
  for (const auto& driver : environment.drivers()) drivers.push_back(byName ? driver.filename() : driver);
  environment.variables.emplace_back(kDriversVariable, fmt::format("{}", fmt::join(drivers, ",")));
  if (folders.empty()) return;

  require(folders[0].find_first_of(":;") == std::string::npos, Problem::BadSetting,
          "{} cannot name the folder {}, because of its colon or semicolon. Move zesim.", kSearchPath,
          folders[0]);
  if (!searchPath().empty()) folders.push_back(searchPath());
  environment.variables.emplace_back(kSearchPath, fmt::format("{}", fmt::join(folders, ":")));
}

Environment forRealDevice(Target target, const sim::SettingTexts& settings, std::string_view loader) {
  require(sim::parseChoice("--loader", loader, loaderChoices()) != "bundled", Problem::BadSetting,
          "The bundled loader reaches only the simulator, but the target is {}.", nameOf(target));
  // The search path is named too, for a shell in which `zesim env` had put the bundled loader on it.
  Environment environment{target, sim::Settings::parse(settings), false, settings.toVariables()};
  environment.variables.insert(
      environment.variables.end(),
      {{kTargetVariable, std::string(nameOf(target))},
       {target == Target::Hardware ? kDriversVariable : abi::kRealDriversVariable, foreignDrivers()},
       {kSearchPath, searchPath()}});
  // This process looks for the devices with no fault and no trace, which are for the program.
  setenv(kTargetVariable, std::string(nameOf(target)).c_str(), 1);
  const sim::Variables inherited = sim::SettingTexts::fromEnvironment().toVariables();
  for (const auto& [name, value] : inherited) unsetenv(name.c_str());
  const std::vector<DeviceInfo> devices = Device::list();
  for (const auto& [name, value] : inherited) setenv(name.c_str(), value.c_str(), 1);
  if (target == Target::Hardware) return environment;
  environment.settings.hasNpu = std::ranges::count(devices, Kind::Npu, &DeviceInfo::kind) > 0;
  environment.settings.namesGpu = std::ranges::count(devices, Kind::Gpu, &DeviceInfo::kind) > 0;
  addDrivers(environment);
  return environment;
}

}  // namespace

void refuseOnHardware(Target target, std::string_view variable, bool given) {
  if (given) requireHonoured(target, variable, {Target::Sim, Target::Checked, Target::Shadow});
}

Environment Environment::make(const MachineOptions& options) {
  sim::SettingTexts settings = options.settings;
  const Target target = parseTarget(options.target);
  if (!options.scenario.empty())
    settings.fillFrom(scenario::readMachine(scenario::Field::parse(options.scenario)));
  refuseWhatTheTargetLacks(target, settings);
  sim::Fault::parseList(settings.faults);
  if (!settings.trace.empty()) settings.trace = std::filesystem::absolute(settings.trace);
  if (!settings.numerics.empty()) settings.numerics = std::filesystem::absolute(settings.numerics);
  if (!settings.dump.empty()) settings.dump = prepareFolder(settings.dump);
  if (target != Target::Sim) return forRealDevice(target, settings, options.loader);
  Environment environment{target, sim::Settings::parse(settings), choosesBundledLoader(options.loader),
                          settings.toVariables()};
  environment.variables.emplace_back(kTargetVariable, "sim");
  const sim::Settings& chosen = environment.settings;
  require(!chosen.namesGpu || exists(gpuDriverPath()), Problem::BadSetting,
          "This zesim has no GPU driver. Install the wheel, or build it with LLVM's headers and "
          "spirv-headers installed.");
  require(chosen.namesGpu || chosen.views.empty(), Problem::BadSetting,
          "--view is for kernels, so it needs --device gpu.");
  require(chosen.roundsToHalf || chosen.numericsFile.empty(), Problem::BadSetting,
          "--numerics compares fp16 with f32, so it cannot go with --precision f32.");
  if (chosen.hasNpu && chosen.judge.intel != nullptr) requireIntelCompiler(*chosen.judge.intel);
  // The program may change its directory, or its home.
  if (chosen.judge.intel != nullptr)
    environment.variables.emplace_back("ZESIM_CACHE_DIR", sim::cacheFolder());
  addDrivers(environment);
  return environment;
}

std::vector<std::filesystem::path> Environment::drivers() const {
  std::vector<std::filesystem::path> paths;
  if (target == Target::Hardware) return paths;
  // With no device at all, the NPU's driver is there to say so.
  if (settings.hasNpu || !settings.namesGpu) paths.push_back(npuDriverPath());
  if (settings.namesGpu) paths.push_back(gpuDriverPath());
  return paths;
}

void Environment::apply() const {
  for (const auto& [name, value] : variables)
    value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
}

std::string Environment::toShell() const {
  std::string commands;
  for (const auto& [name, value] : variables)
    commands += value.empty() ? fmt::format("unset {}\n", name)
                              : fmt::format("export {}={}\n", name, sim::shellQuoted(value));
  return commands;
}

void leaveBundledLoader(char** arguments) {
  const std::string own = bundledLoaderPath().parent_path().string() + ':';
  std::string path = ':' + searchPath() + ':';
  const size_t position = path.find(':' + own);
  if (position == std::string::npos) return;
  path.erase(position + 1, own.size());
  if (path.size() > 2) {
    setenv(kSearchPath, path.substr(1, path.size() - 2).c_str(), 1);
  } else {
    unsetenv(kSearchPath);
  }
  // The dynamic linker reads the variable once, when a process starts.
  execv(commandPath().c_str(), arguments);
}

}  // namespace zesim::cli

#include "tools/cli/info/doctor.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "sim/core/text/text.h"
#include "sim/graph/judge/intel/ask.h"
#include "sim/graph/judge/intel/installation.h"
#include "tools/cli/host/helper.h"
#include "tools/cli/host/installation.h"
#include "zesim/device.h"

namespace zesim::cli {
namespace {

constexpr std::string_view kNotChecked = "not checked";

// A check returns what it found, or throws what is wrong.
template <typename... Args>
void insist(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

void* openLibrary(const std::filesystem::path& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

std::string checkDrivers(const Environment& environment) {
  std::vector<std::string> paths;
  for (const auto& path : environment.drivers()) openLibrary(paths.emplace_back(path));
  if (environment.target == Target::Sim) return fmt::format("{}", fmt::join(paths, ", "));
  const std::string real = foreignDrivers().empty() ? "the system's" : foreignDrivers();
  return paths.empty() ? real : fmt::format("{}, in front of {}", fmt::join(paths, ", "), real);
}

std::string checkLoader(const Environment& environment) {
  const SystemLoader system = SystemLoader::probe();
  const std::string lack = fmt::format("{} lacks {}", system.path.string(), fmt::join(system.missing, ", "));
  if (!environment.usesBundledLoader) {
    insist(system.isUsable(),
           "{}. Current OpenVINO needs those: use a newer loader, or on the simulator the bundled one.",
           lack);
    return fmt::format("system, {}", system.path.string());
  }
  if (system.isUsable()) return "bundled, as asked";
  return fmt::format("bundled, since {}", system.path.empty() ? "the system has none" : lack);
}

std::string checkDevice(const Environment& environment) {
  // A change of the search path reaches only new processes.
  if (environment.usesBundledLoader) openLibrary(bundledLoaderPath());
  std::vector<std::string> devices;
  for (const DeviceInfo& device : Device::list())
    devices.push_back(
        fmt::format("{}: {}", device.name, device.simulates.empty() ? "hardware" : device.simulates));
  return fmt::format("{}", fmt::join(devices, "; "));
}

std::string checkCompiler(const Environment& environment) {
  const sim::Judge& judge = environment.settings.judge;
  if (environment.target != Target::Sim) return "the device's own";
  if (judge.intel == nullptr) return toString(judge);
  requireSoundCompiler(judge, *environment.settings.profile.device);
  return fmt::format("Intel's {}, under {}", judge.intel->name(), sim::findWine().string());
}

std::string checkOpenVino() {
  const std::vector<std::string> words = sim::split(
      askPython(
          R"(import openvino as ov; print(ov.__version__.split("-")[0], *ov.Core().available_devices))"),
      ' ');
  if (words.empty()) return fmt::format("{}, since python3 here cannot import it", kNotChecked);
  std::string found =
      fmt::format("{} lists {}", words.at(0), fmt::join(words.begin() + 1, words.end(), ", "));
  insist(std::ranges::count(words, "NPU") > 0,
         R"({}, but no NPU. It logs why after core.set_property("NPU", {{"LOG_LEVEL": "LOG_DEBUG"}}).)",
         found);
  return found;
}

}  // namespace

int doctor(const MachineOptions& options) {
  const Environment environment = Environment::make(options);
  environment.apply();
  const std::initializer_list<std::pair<std::string_view, std::function<std::string()>>> checks = {
      {"driver", [&] { return checkDrivers(environment); }},
      {"loader", [&] { return checkLoader(environment); }},
      {"device", [&] { return checkDevice(environment); }},
      {"compiler", [&] { return checkCompiler(environment); }},
      {"OpenVINO",
       [&] {
         return !environment.settings.hasNpu && environment.settings.namesGpu
                    ? fmt::format("{}, since there is no NPU", kNotChecked)
                    : checkOpenVino();
       }},
  };
  int status = EXIT_SUCCESS;
  for (const auto& [subject, check] : checks) {
    try {
      const std::string found = check();
      fmt::print("{:<8} {:<9} {}\n", found.starts_with(kNotChecked) ? "skipped" : "ok", subject, found);
    } catch (const std::runtime_error& problem) {
      fmt::print("PROBLEM  {:<9} {}\n", subject, problem.what());
      status = EXIT_FAILURE;
    }
  }
  return status;
}

}  // namespace zesim::cli

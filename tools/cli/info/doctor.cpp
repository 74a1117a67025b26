#include "tools/cli/info/doctor.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <pugixml.hpp>

#include "sim/core/settings/openvino_files.h"
#include "sim/core/text/text.h"
#include "tools/cli/host/installation.h"
#include "zesim/device.h"

namespace zesim::cli {
namespace {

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

bool usesTheDriversCompiler(const std::filesystem::path& folder) {
  pugi::xml_document plugins;
  plugins.load_file(sim::findOpenVinoLibrary(folder, "plugins.xml").c_str());
  return !plugins.select_nodes("//property[@key='NPU_COMPILER_TYPE' and @value='DRIVER']").empty();
}

std::string checkOpenVino(const Environment& environment) {
  const std::unique_ptr<FILE, int (*)(FILE*)> output(
      popen(
          R"(python3 -c 'import openvino as ov; print(ov.__version__.split("-")[0], *ov.Core().available_devices); print(ov.__path__[0])' 2>/dev/null)",
          "r"),
      pclose);
  std::array<char, 4096> line{};
  if (!output || std::fgets(line.data(), line.size(), output.get()) == nullptr) {
    return "not checked, since python3 here cannot import it";
  }
  const std::vector<std::string> words = sim::split(line.data(), ' ');
  std::string found =
      fmt::format("{} lists {}", words.at(0), fmt::join(words.begin() + 1, words.end(), ", "));
  insist(std::ranges::count(words, "NPU") > 0,
         R"({}, but no NPU. It logs why after core.set_property("NPU", {{"LOG_LEVEL": "LOG_DEBUG"}}).)",
         found);
  // Before Lunar Lake, OpenVINO never uses an NPU compiler of its own, so there is nothing more to check.
  if (environment.target != Target::Sim || !environment.settings.profile.device->isLunarLakeOrLater())
    return found;
  if (std::fgets(line.data(), line.size(), output.get()) == nullptr) return found;
  // In an archive, the package is python/openvino.
  const std::filesystem::path package = sim::trim(line.data());
  for (const auto& folder : {package, package.parent_path().parent_path()}) {
    const std::string advice = sim::ownCompilerAdvice(folder);
    insist(advice.empty() || usesTheDriversCompiler(folder), "{}. {}", found, advice);
  }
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
      {"OpenVINO",
       [&] {
         return !environment.settings.hasNpu && environment.settings.namesGpu
                    ? "not checked, since there is no NPU"
                    : checkOpenVino(environment);
       }},
  };
  int status = EXIT_SUCCESS;
  for (const auto& [subject, check] : checks) {
    try {
      fmt::print("ok       {:<9} {}\n", subject, check());
    } catch (const std::runtime_error& problem) {
      fmt::print("PROBLEM  {:<9} {}\n", subject, problem.what());
      status = EXIT_FAILURE;
    }
  }
  return status;
}

}  // namespace zesim::cli

#include "tools/cli/check/machines.h"

#include <algorithm>

#include "sim/core/settings/gpu_products.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"
#include "sim/graph/judge/intel/ask.h"

namespace zesim::cli {

Machines chooseMachines(const sim::SettingTexts& texts) {
  std::vector<std::string> devices = sim::split(sim::lowerCase(texts.device), ',');
  std::vector<std::string> drivers = sim::split(sim::lowerCase(texts.driver), ',');
  // ZESIM_DEVICE may name the GPU beside an NPU.
  if (devices.size() > 1) std::erase_if(devices, sim::findGpu);
  const bool takesAllDevices = devices.empty() || std::ranges::count(devices, "all") > 0;
  const bool takesAllDrivers = std::ranges::count(drivers, "all") > 0;
  std::erase(devices, "all");
  std::erase(drivers, "all");
  // A mistyped name is an error even beside "all".
  for (const std::string& device : devices)
    require(sim::Settings::parse({.device = device, .driver = toString(sim::allReleases().back().version)})
                .hasNpu,
            sim::Problem::BadSetting, "Only an NPU compiles models, and --device is {}.", device);
  for (const std::string& driver : drivers) sim::findProfile(sim::allDevices().front().name, driver);
  if (takesAllDevices) {
    devices.clear();
    for (const sim::DeviceProfile& device : sim::allDevices()) devices.emplace_back(device.name);
  }
  if (takesAllDrivers) {
    drivers.clear();
    for (const sim::ReleaseProfile& release : sim::allReleases())
      drivers.push_back(toString(release.version));
  }
  if (drivers.empty()) drivers.emplace_back(sim::kDefaultRelease);

  Machines machines;
  std::optional<sim::Error> obstacle;
  for (const std::string& driver : drivers) {
    const size_t before = machines.chosen.size();
    for (const std::string& device : devices) {
      sim::SettingTexts one = texts;
      one.device = device;
      one.driver = driver;
      try {
        const sim::Settings settings = sim::Settings::parse(one);
        if (takesAllDrivers && settings.judge.intel != nullptr) requireIntelCompiler(*settings.judge.intel);
        const auto isSame = [&](const sim::Settings& other) {
          return other.profile.device == settings.profile.device &&
                 other.profile.release == settings.profile.release;
        };
        if (std::ranges::none_of(machines.chosen, isSame)) machines.chosen.push_back(settings);
      } catch (const sim::Error& error) {
        if (!takesAllDevices && !takesAllDrivers) throw;
        if (!obstacle || device == devices.front()) obstacle = error;
        machines.leftOut[fmt::format("{} {}", device, driver)] = error.what();
      }
    }
    if (machines.chosen.size() == before && obstacle && !takesAllDrivers) throw sim::Error(*obstacle);
  }
  if (machines.chosen.empty()) throw sim::Error(*obstacle);
  return machines;
}

}  // namespace zesim::cli

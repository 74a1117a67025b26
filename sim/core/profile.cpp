#include "sim/core/profile.h"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "sim/core/error.h"
#include "sim/core/text.h"

namespace zesim::sim {
namespace {

// clang-format off
constexpr auto kDevices = std::to_array<DeviceProfile>({
  // name           title           platform  first       id      clusters  SIMD  units  ticks/s     firmware  ELF
  {"lunar-lake",    "Lunar Lake",   4000,     {1, 5, 0},  0x643e, 6, 4, 2,  4096, 12288, 19'200'000, {11, 13}, {1, 3}},
});

constexpr auto kReleases = std::to_array<ReleaseProfile>({
  // release   graph    API      compiler
  {{1, 32, 1}, {1, 16}, {1, 15}, {7, 29}},
});
// clang-format on

struct FeatureSpan {
  Feature feature;
  Version first;
  Version last = {UINT16_MAX};
};

constexpr auto kFeatures = std::to_array<FeatureSpan>({
    {Feature::QueueExtension, {1, 10}},
    {Feature::InitDrivers, {1, 13}},
    {Feature::MutableLists11, {1, 16}},
    {Feature::MemoryImport, {1, 28}},
    {Feature::ArgumentPropertyChains, {1, 30}},
    {Feature::ContextExtension, {1, 30}},
    {Feature::Strides, {1, 30}},
    {Feature::LaterOps, {1, 30}},
    {Feature::MemoryImportExtension, {1, 32}},
});

const DeviceProfile& findDevice(std::string_view name) {
  const std::string wanted = lowerCase(trim(name));
  std::vector<std::string> known;
  for (const DeviceProfile& device : kDevices) {
    if (wanted == device.name || wanted == std::to_string(device.platform)) return device;
    known.push_back(fmt::format("{} ({})", device.name, device.platform));
  }
  fail(Problem::BadSetting, "There is no device '{}'. Choose from {}.", name, fmt::join(known, ", "));
}

const ReleaseProfile& findRelease(std::string_view name) {
  std::vector<std::string> known;
  for (const ReleaseProfile& release : kReleases) {
    known.push_back(toString(release.version));
    if (trim(name) == known.back()) return release;
  }
  fail(Problem::BadSetting, "There is no driver release '{}'. Choose from {}.", name, fmt::join(known, ", "));
}

}  // namespace

std::string toString(const Version& version) {
  return fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
}

std::string toString(const Profile& profile) {
  return fmt::format("{}, driver {}", profile.device->title, toString(profile.release->version));
}

bool Profile::has(Feature feature) const {
  for (const FeatureSpan& span : kFeatures) {
    if (span.feature == feature) return span.first <= release->version && release->version <= span.last;
  }
  return false;
}

std::span<const DeviceProfile> allDevices() { return kDevices; }
std::span<const ReleaseProfile> allReleases() { return kReleases; }

Profile findProfile(std::string_view device, std::string_view release) {
  const Profile profile{&findDevice(device), &findRelease(release)};
  require(profile.release->version >= profile.device->firstRelease, Problem::BadSetting,
          "Driver {} does not know {}, which needs {} or later.", toString(profile.release->version),
          profile.device->title, toString(profile.device->firstRelease));
  return profile;
}

}  // namespace zesim::sim

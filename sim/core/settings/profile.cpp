#include "sim/core/settings/profile.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "sim/core/settings/gpu_products.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

constexpr TilingProfile k3720 = {1'978'880, 16'384, 512, false, false, {16, 3}};
constexpr TilingProfile k4000 = {1'470'976, 32'768, 1'024, true, true, {8, INT64_MAX}};
// Only the memory and the segment rule are known. The rest is assumed to be as on 4000.
constexpr TilingProfile k5010 = {1'470'720, 32'768, 1'024, true, true, {8, INT64_MAX}};

constexpr CompilerProfile kWeek04 = {"2025.04", true, false};
constexpr CompilerProfile kWeek18 = {"2025.18", false, false};
constexpr CompilerProfile kWeek24 = {"2025.24", false, true};

// clang-format off
constexpr auto kDevices = std::to_array<DeviceProfile>({
  // name          title           platform  since    id      clusters SIMD  units  ticks/s     firmware  ELF
  {"meteor-lake",  "Meteor Lake",  3720,     {1, 1},  0x7d1d, 2, 2, 2, 4096, 4096,  38'400'000, {7, 0},   {1, 3, 6}, &k3720},
  {"arrow-lake",   "Arrow Lake",   3720,     {1, 5},  0xad1d, 2, 2, 2, 4096, 4096,  38'400'000, {7, 0},   {1, 3, 6}, &k3720},
  {"lunar-lake",   "Lunar Lake",   4000,     {1, 5},  0x643e, 6, 4, 2, 4096, 12288, 19'200'000, {11, 13}, {1, 3},    &k4000},
  {"panther-lake", "Panther Lake", 5010,     {1, 28}, 0xb03e, 3, 3, 1, 8192, 12288, 19'200'000, {11, 13}, {2, 1},    &k5010},
  {"wildcat-lake", "Wildcat Lake", 5020,     {1, 32}, 0xfd3e, 1, 1, 1, 8192, 12288, 19'200'000, {11, 13}, {2, 1},    &k5010},
  // Its tile memory and default tile counts are assumed to follow Panther Lake's.
  {"nova-lake",    "Nova Lake",    6010, {1, 39, 1},  0xd71d, 4, 4, 1, 8192, 12288, 19'200'000, {11, 15}, {2, 4},    &k5010},
});

// Which compiler each release holds is assumed, from their dates.
constexpr auto kReleases = std::to_array<ReleaseProfile>({
  // release   graph    API      compiler
  {{1, 6, 0},  {1, 6},  {1, 9},  {5, 8},  &kWeek04},
  {{1, 8, 0},  {1, 6},  {1, 9},  {5, 8},  &kWeek04},
  {{1, 10, 0}, {1, 9},  {1, 9},  {6, 1},  &kWeek04},
  {{1, 10, 1}, {1, 9},  {1, 9},  {6, 1},  &kWeek04},
  {{1, 13, 0}, {1, 9},  {1, 11}, {6, 3},  &kWeek04},
  {{1, 16, 0}, {1, 10}, {1, 12}, {7, 2},  &kWeek04},
  {{1, 17, 0}, {1, 12}, {1, 12}, {7, 20}, &kWeek18},
  {{1, 19, 0}, {1, 12}, {1, 13}, {7, 20}, &kWeek24},
  {{1, 22, 0}, {1, 13}, {1, 13}, {7, 21}, &kWeek24},
  {{1, 23, 0}, {1, 13}, {1, 13}, {7, 22}, &kWeek24},
  {{1, 24, 0}, {1, 13}, {1, 13}, {7, 25}, &kWeek24},
  {{1, 26, 0}, {1, 14}, {1, 13}, {7, 26}, &kWeek24},
  {{1, 28, 0}, {1, 14}, {1, 13}, {7, 26}, &kWeek24},
  {{1, 30, 0}, {1, 16}, {1, 14}, {7, 28}, &kWeek24},
  {{1, 32, 0}, {1, 16}, {1, 15}, {7, 29}, &kWeek24},
  {{1, 32, 1}, {1, 16}, {1, 15}, {7, 29}, &kWeek24},
  {{1, 33, 0}, {1, 17}, {1, 15}, {8, 1},  &kWeek24},
  {{1, 35, 0}, {1, 18}, {1, 15}, {8, 2},  &kWeek24},
  {{1, 38, 0}, {1, 18}, {1, 17}, {8, 3},  &kWeek24},
  {{1, 39, 0}, {1, 19}, {1, 18}, {8, 4},  &kWeek24},
  {{1, 39, 1}, {1, 19}, {1, 18}, {8, 4},  &kWeek24},
});
// clang-format on

struct FeatureSpan {
  Feature feature;
  Version first;
  Version last = {UINT16_MAX};
};

constexpr auto kFeatures = std::to_array<FeatureSpan>({
    {Feature::ImmediateLists, {1, 8}},
    {Feature::Opset14, {1, 8}},
    {Feature::QueueExtension, {1, 10}},
    {Feature::PlainGraphExtensionName, {1, 10}},
    {Feature::InitDrivers, {1, 13}},
    // OpenVINO chooses that struct by the API version, which is 1.11 from here on.
    {Feature::CoreMutationStruct, {1, 13}},
    {Feature::MutableLists11, {1, 16}},
    {Feature::OptionQueries, {1, 17}},
    {Feature::DeviceSync, {1, 22}},
    {Feature::InputHash, {1, 26}},
    {Feature::SerializerOption, {1, 28}},
    {Feature::MemoryImport, {1, 28}},
    {Feature::ArgumentPropertyChains, {1, 30}},
    {Feature::ContextExtension, {1, 30}},
    {Feature::Strides, {1, 30}},
    {Feature::LaterOps, {1, 30}},
    {Feature::ParameterValidation, {1, 30}},
    {Feature::FirstStrides, {1, 30}, {1, 30}},
    {Feature::WeightsInPlace, {1, 30}},
    {Feature::MemoryImportExtension, {1, 32}},
    {Feature::DriverExtension, {1, 33}},
    // It depends on the kernel, and these releases are assumed to meet a recent one.
    {Feature::QueueOptions, {1, 33}},
    {Feature::SecureCompile, {1, 33}},
    {Feature::WeightlessOptions, {1, 33}},
    {Feature::KeptStrides, {1, 35}},
    {Feature::RuntimeRequirements, {1, 38}},
    {Feature::Firmware1115, {1, 38}},
    {Feature::Residency, {1, 39}},
    {Feature::CompilerInfo, {1, 39}},
});

const DeviceProfile& findDevice(std::string_view name) {
  const std::string wanted = lowerCase(trim(name));
  std::vector<std::string> known;
  for (const DeviceProfile& device : kDevices) {
    if (wanted == device.name || wanted == std::to_string(device.platform)) return device;
    known.push_back(fmt::format("{} ({})", device.name, device.platform));
  }
  std::vector<std::string_view> names = {"none"};
  for (const GpuProduct& gpu : allGpus()) {
    names.push_back(gpu.name);
    known.emplace_back(gpu.name);
  }
  std::ranges::transform(kDevices, std::back_inserter(names), &DeviceProfile::name);
  fail(Problem::BadSetting, "There is no device '{}'. Did you mean {}? Choose from {}, none.", name,
       wanted == "npu" ? kDefaultDevice : nearestName(name, names), fmt::join(known, ", "));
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

Version Profile::firmwareApi() const {
  return has(Feature::Firmware1115) && device->isLunarLakeOrLater() ? Version{11, 15} : device->firmwareApi;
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

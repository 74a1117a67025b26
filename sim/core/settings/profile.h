#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace zesim::sim {

struct Version {
  uint16_t major = 0;
  uint16_t minor = 0;
  uint16_t patch = 0;

  // As ZE_MAKE_VERSION does.
  [[nodiscard]] constexpr uint32_t packed() const { return uint32_t{major} << 16U | minor; }
  auto operator<=>(const Version&) const = default;
};

// "1.32.1".
std::string toString(const Version& version);

// What tiling needs to know of one generation of the NPU. docs/tiling.md gives the rules.
struct TilingProfile {
  int64_t budget;  // the bytes of a cluster's memory that a piece may take
  int64_t startAlignment;
  int64_t sizeAlignment;
  bool uniformSegments;
  bool holdsHalos;  // else a cluster reads the rows around its own from its neighbours
  // When a depth_first DepthToSpace becomes a transposed convolution.
  struct {
    int64_t fewestChannels;
    int64_t largestBlock;
  } depthFirstRewrite;
};

// How one release of Intel's compiler cuts a DepthToSpace.
struct CompilerProfile {
  std::string_view name;
  bool cutsOnlyEqualPieces;
  bool countsOnEveryCluster;  // knows that a piece has the memory of all the clusters
};

// One NPU product. docs/fidelity.md says where the figures come from.
struct DeviceProfile {
  std::string_view name;
  std::string_view title;
  int platform;  // OpenVINO's number for it
  Version firstRelease;
  uint32_t deviceId;
  int clusters;
  int latencyClusters;  // what a graph uses by default
  int throughputClusters;
  uint32_t simdWidth;
  uint32_t unitsPerSubslice;
  uint64_t ticksPerSecond;
  Version firmwareApi;
  Version elfFormat;
  const TilingProfile* tiling;

  // Lunar Lake brought strides, import of system memory and a fill command.
  [[nodiscard]] bool isLunarLakeOrLater() const { return platform >= 4000; }
};

// One release of Intel's Linux driver.
struct ReleaseProfile {
  Version version;
  Version graphExtension;
  Version api;
  Version compiler;  // of its interface
  const CompilerProfile* tiling;
};

// What only some releases do.
enum class Feature {
  CoreMutationStruct,
  MutableLists11,
  OptionQueries,
  PlainGraphExtensionName,
  InitDrivers,
  QueueExtension,
  ContextExtension,
  MemoryImport,
  MemoryImportExtension,
  ArgumentPropertyChains,
  Strides,
  LaterOps,
  ImmediateLists,
  Opset14,
  DeviceSync,
  InputHash,
  SerializerOption,
  ParameterValidation,
  WeightsInPlace,
  DriverExtension,
  QueueOptions,
  SecureCompile,
  WeightlessOptions,
  KeptStrides,
  RuntimeRequirements,
  Firmware1115,
  Residency,
  CompilerInfo,
  // The first release with strides keeps them, and takes them for any argument (rules R3 and R4).
  FirstStrides,
};

// The simulated machine.
struct Profile {
  const DeviceProfile* device;
  const ReleaseProfile* release;

  [[nodiscard]] bool has(Feature feature) const;
  [[nodiscard]] bool importsMemory() const {
    return has(Feature::MemoryImport) && device->isLunarLakeOrLater();
  }
  [[nodiscard]] bool compilesStrides() const { return has(Feature::Strides) && device->isLunarLakeOrLater(); }
  // A release brings its own firmware.
  [[nodiscard]] Version firmwareApi() const;
};

std::span<const DeviceProfile> allDevices();
// Oldest first.
std::span<const ReleaseProfile> allReleases();

inline constexpr std::string_view kDefaultDevice = "lunar-lake";
inline constexpr std::string_view kDefaultRelease = "1.32.1";

// `device` is a name or a platform number. Throws Problem::BadSetting, saying what is allowed.
Profile findProfile(std::string_view device = kDefaultDevice, std::string_view release = kDefaultRelease);

// "Lunar Lake, driver 1.32.1".
std::string toString(const Profile& profile);

}  // namespace zesim::sim

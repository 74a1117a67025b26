#include "sim/graph/plan/data/options.h"

#include <algorithm>
#include <array>

#include "sim/core/text/error.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

constexpr std::string_view kStrides = "NPU_ENABLE_STRIDES_FOR";
constexpr std::string_view kSerializer = "NPU_MODEL_SERIALIZER_VERSION";
// An old name of NPU_TILES, which the compiler takes but does not list.
constexpr std::string_view kDpuGroups = "NPU_DPU_GROUPS";

constexpr auto kOptions = std::to_array<std::string_view>({
    "PERFORMANCE_HINT",
    "PERFORMANCE_HINT_NUM_REQUESTS",
    "INFERENCE_PRECISION_HINT",
    "EXECUTION_MODE_HINT",
    "PERF_COUNT",
    "LOG_LEVEL",
    "DEVICE_ID",
    "COMPILATION_NUM_THREADS",
    "NPU_PLATFORM",
    "NPU_COMPILER_TYPE",
    "NPU_BATCH_MODE",
    "NPU_COMPILATION_MODE",
    "NPU_COMPILATION_MODE_PARAMS",
    "NPU_BACKEND_COMPILATION_PARAMS",
    "NPU_TILES",
    "NPU_MAX_TILES",
    "NPU_STEPPING",
    "NPU_DMA_ENGINES",
    "NPU_DYNAMIC_SHAPE_TO_STATIC",
    "NPU_COMPILER_DYNAMIC_QUANTIZATION",
    "NPU_BATCH_COMPILER_MODE_SETTINGS",
    "NPU_QDQ_OPTIMIZATION",
    "NPU_QDQ_OPTIMIZATION_AGGRESSIVE",
    "NPU_TURBO",
    kSerializer,
    kStrides,
});

// OpenVINO sends these for a binary without weights. An ordinary one is a valid answer (rule W9).
constexpr auto kWeightlessOptions = std::to_array<std::string_view>(
    {"CACHE_MODE", "ENABLE_WEIGHTLESS", "NPU_SEPARATE_WEIGHTS_VERSION", "WS_COMPILE_CALL_NUMBER"});

std::string modeParameter(const BuildFlags& flags, std::string_view name) {
  return valueAmongPairs(flags.option("NPU_COMPILATION_MODE_PARAMS"), ' ', name);
}

// 0 if the option is absent, or is -1, which leaves the choice to the compiler.
int tileOption(const BuildFlags& flags, std::string_view key) {
  const std::string_view text = flags.option(key);
  if (text.empty()) return 0;
  const int count = parseNumber<int>(text).value_or(0);
  require(count > 0 || count == -1, Problem::BadOption, "{} must be a positive number or -1, not '{}'.", key,
          text);
  return std::max(count, 0);
}

int chooseClusters(const BuildFlags& flags, const DeviceProfile& device, int tiles) {
  const int limit = tileOption(flags, "NPU_MAX_TILES");
  const int most = limit > 0 ? std::min(limit, device.clusters) : device.clusters;
  for (const std::string_view key : {std::string_view("NPU_TILES"), kDpuGroups}) {
    if (const int asked = tileOption(flags, key); asked > 0) return std::min(asked, most);
  }
  if (tiles > 0) return std::min(tiles, most);
  if (flags.option("PERFORMANCE_HINT").ends_with("THROUGHPUT"))
    return std::min(device.throughputClusters, most);
  return modeParameter(flags, "performance-hint-override") == "latency"
             ? most
             : std::min(device.latencyClusters, most);
}

void checkOption(const Profile& profile, std::string_view key, std::string_view value) {
  require(key != "NPU_COMPILATION_MODE" || !value.starts_with("HostCompile"), Problem::NotSimulated,
          "zesim does not make the host program of {}=\"{}\". Without that option it runs bounded shapes.",
          key, value);
  if (key == "PERFORMANCE_HINT") {
    require(value.empty() || value == "LATENCY" || value == "THROUGHPUT" || value == "CUMULATIVE_THROUGHPUT",
            Problem::BadOption, "{} must be LATENCY, THROUGHPUT or CUMULATIVE_THROUGHPUT, not '{}'.", key,
            value);
  }
  // Before option queries, programs had no way to know, and OpenVINO passed on options of its own.
  if (!profile.has(Feature::OptionQueries) && key != kStrides) return;
  require(supportsOption(profile, key, value), Problem::BadOption,
          "The compiler of {} does not take {}=\"{}\".", toString(profile), key, value);
}

}  // namespace

CompileOptions CompileOptions::parse(std::string_view buildFlags, const Profile& profile, int tiles) {
  BuildFlags flags = BuildFlags::parse(buildFlags);
  for (const auto& [key, value] : flags.config) checkOption(profile, key, value);
  return {.profile = profile,
          .flags = flags,
          .clusters = chooseClusters(flags, *profile.device, tiles),
          .stridedArguments = split(flags.option(kStrides), ','),
          .higherPrecision = split(modeParameter(flags, "compute-layers-with-higher-precision"), ','),
          .profiling = flags.option("PERF_COUNT") == "YES",
          .fixesShapesAtBounds = flags.option("NPU_DYNAMIC_SHAPE_TO_STATIC") == "YES"};
}

CompileOptions CompileOptions::parse(std::string_view buildFlags, const Settings& settings) {
  CompileOptions options = parse(buildFlags, settings.profile, settings.tiles);
  options.judge = settings.judge;
  options.delegates = settings.delegate;
  options.roundsToHalf = settings.roundsToHalf;
  return options;
}

std::vector<std::string_view> listedOptions(const Profile& profile) {
  std::vector<std::string_view> options(kOptions.begin(), kOptions.end());
  if (!profile.compilesStrides()) std::erase(options, kStrides);
  if (!profile.has(Feature::SerializerOption)) std::erase(options, kSerializer);
  if (profile.has(Feature::WeightlessOptions))
    options.insert(options.end(), kWeightlessOptions.begin(), kWeightlessOptions.end());
  return options;
}

bool concernsPackaging(std::string_view key) {
  return key == kSerializer || std::ranges::count(kWeightlessOptions, key) > 0;
}

bool supportsOption(const Profile& profile, std::string_view key, std::string_view value) {
  if (key == kSerializer && !value.empty() && value != "ALL_WEIGHTS_COPY")
    return value == "NO_WEIGHTS_COPY" && profile.has(Feature::WeightsInPlace);
  return key == kDpuGroups || std::ranges::count(listedOptions(profile), key) > 0;
}

}  // namespace zesim::sim

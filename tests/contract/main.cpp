// The suite's program. `zesim conform` starts it once for each test.
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/contract/contract.h"

namespace {

using Json = nlohmann::ordered_json;

std::string versionText(uint32_t version) {
  return fmt::format("{}.{}", ZE_MAJOR_VERSION(version), ZE_MINOR_VERSION(version));
}

Json describe(const zesim::DeviceInfo& info) {
  return {{"device",
           {{"kind", info.kind == zesim::Kind::Npu ? "NPU" : "GPU"},
            {"name", info.name},
            {"id", fmt::format("{:#x}", info.id)},
            {"simulates", info.simulates}}},
          {"driver",
           {{"version", info.driverVersion},
            {"api", versionText(info.apiVersion)},
            {"graph_extension", versionText(info.graphExtension)},
            {"compiler", versionText(info.compilerVersion)},
            {"mutable_lists", versionText(info.mutableLists)},
            {"strides", info.strides}}}};
}

// Into the file that would have had the results.
int writeDescription() {
  auto devices = zesim::Device::list();
  std::ranges::stable_sort(devices, {}, &zesim::DeviceInfo::kind);
  Json machine = describe(devices.front());
  const auto gpu = std::ranges::find(devices, zesim::Kind::Gpu, &zesim::DeviceInfo::kind);
  if (gpu != devices.begin() && gpu != devices.end()) machine["gpu"] = describe(*gpu);
  const std::string output = GTEST_FLAG_GET(output);
  std::ofstream(output.substr(output.find(':') + 1))
      << machine.dump(-1, ' ', false, Json::error_handler_t::replace);
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr unsigned kSecondsUntilItCountsAsHung = 600;
  alarm(kSecondsUntilItCountsAsHung);
  // The same cases on every run, and few enough for a real compiler.
  setenv("RC_PARAMS", "seed=1 max_success=40", 0);
  // A cached graph has other flags, and the user's cache is not ours to fill.
  setenv("ZE_INTEL_NPU_CACHE_DIR", "", 1);
  setenv("ZESIM_SCHEDULE", "late", 1);
  ::testing::InitGoogleMock(&argc, argv);
  return argc > 1 && std::string_view(argv[1]) == "--describe" ? writeDescription() : RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}

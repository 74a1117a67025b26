#include "tools/cli/host/installation.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>

#include "sim/core/text/error.h"
#include "zesim/abi/zesim.h"

namespace zesim::cli {
namespace {

constexpr const char* kLoaderName = "libze_loader.so.1";

struct InstalledPart {
  std::string_view name;
  std::string_view folder;
};
constexpr auto kInstalledParts = std::to_array<InstalledPart>(
    {{"include", "include"}, {"cmake", "lib/cmake/zesim"}, {"scenarios", "share/zesim/scenarios"}});

std::filesystem::path libraryFolder() { return commandPath().parent_path().parent_path() / "lib"; }

}  // namespace

std::filesystem::path commandPath() { return std::filesystem::canonical("/proc/self/exe"); }
std::filesystem::path suitePath() { return libraryFolder() / "zesim" / "contract-suite"; }
std::filesystem::path npuDriverPath() { return libraryFolder() / abi::kNpuDriver; }
std::filesystem::path gpuDriverPath() { return libraryFolder() / abi::kGpuDriver; }
std::filesystem::path bundledLoaderPath() { return libraryFolder() / "zesim" / kLoaderName; }

std::vector<std::string> partNames() {
  std::vector<std::string> names;
  names.reserve(kInstalledParts.size());
  for (const InstalledPart& part : kInstalledParts) names.emplace_back(part.name);
  return names;
}

std::filesystem::path installedPart(std::string_view part) {
  const std::string_view within = std::ranges::find(kInstalledParts, part, &InstalledPart::name)->folder;
  std::filesystem::path folder = libraryFolder().parent_path() / within;
  sim::require(std::filesystem::is_directory(folder), sim::Problem::BadSetting,
               "This zesim has no folder '{}'. A build has it once it is installed.", folder.string());
  return folder;
}

SystemLoader SystemLoader::probe() {
  void* library = dlopen(kLoaderName, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return {};
  link_map* loaded = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
  SystemLoader loader{loaded->l_name};
  for (const char* name :
       {"zeInitDrivers", "zeCommandListHostSynchronize", "zeCommandListGetNextCommandIdExp",
        "zeCommandListUpdateMutableCommandsExp", "zelLoaderGetVersions"}) {
    if (dlsym(library, name) == nullptr) loader.missing.emplace_back(name);
  }
  return loader;
}

}  // namespace zesim::cli

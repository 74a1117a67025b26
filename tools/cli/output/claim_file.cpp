#include "tools/cli/output/claim_file.h"

#include <random>

#include "sim/core/system/files.h"
#include "sim/core/text/error.h"

namespace zesim::cli {

std::string claimFile(const std::string& path, std::string_view ending) try {
  if (path.empty()) return path;
  if (!path.ends_with('/') && !std::filesystem::is_directory(path)) {
    sim::writeFile(path, "");
    return path;
  }
  std::filesystem::create_directories(path);
  // Random, and not the process's number, which containers and machines share.
  std::random_device random;
  const auto file =
      std::filesystem::path(path) / fmt::format("zesim-{:08x}{:08x}{}", random(), random(), ending);
  sim::writeFile(file, "");
  return file;
} catch (const std::system_error& error) {
  sim::fail(sim::Problem::BadSetting, "Cannot write {}.", error.what());
}

}  // namespace zesim::cli

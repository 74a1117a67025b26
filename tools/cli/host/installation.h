#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace zesim::cli {

// Found from where this program lies, so a build tree or an installation can be moved.
std::filesystem::path commandPath();
std::filesystem::path suitePath();
std::filesystem::path npuDriverPath();
std::filesystem::path gpuDriverPath();
std::filesystem::path bundledLoaderPath();
// What `zesim path` takes.
std::vector<std::string> partNames();
// The folder of one of those. Throws sim::Error if it is not there.
std::filesystem::path installedPart(std::string_view part);

// The Level Zero loader that a program would find by itself.
struct SystemLoader {
  std::filesystem::path path;        // empty if there is none
  std::vector<std::string> missing;  // what today's clients need and it lacks

  static SystemLoader probe();
  [[nodiscard]] bool isUsable() const { return !path.empty() && missing.empty(); }
};

}  // namespace zesim::cli

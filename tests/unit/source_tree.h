#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/core/system/files.h"

namespace zesim::sim {

inline const std::filesystem::path kRoot = ZESIM_SOURCE_DIR;

inline std::string textOf(const std::filesystem::path& path) { return readFile(kRoot / path); }

inline std::vector<std::filesystem::path> filesUnder(std::initializer_list<const char*> folders) {
  std::vector<std::filesystem::path> files;
  for (const char* folder : folders) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(kRoot / folder)) {
      if (file.is_regular_file()) files.push_back(file);
    }
  }
  return files;
}

}  // namespace zesim::sim

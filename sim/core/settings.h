#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/core/profile.h"

namespace zesim::sim {

using Variables = std::vector<std::pair<std::string, std::string>>;

// What the user asked of the drivers, as typed. It travels to them in environment variables.
// An empty text means the default.
struct SettingTexts {
  std::string device;
  std::string driver;
  std::string tiles;
  std::string noDelegate;
  std::string dump;

  static SettingTexts fromEnvironment();
  // The variables for the settings that are not empty.
  [[nodiscard]] Variables toVariables() const;
};

// One of `allowed`, in any letter case; the first if `text` is empty. Throws Problem::BadSetting.
std::string_view parseChoice(std::string_view option, std::string_view text,
                             std::initializer_list<std::string_view> allowed);

struct Settings {
  Profile profile;
  int tiles;  // 0 leaves it to the platform and the performance hint
  bool delegate;
  std::string dumpFolder;

  // Throws Problem::BadSetting.
  static Settings parse(const SettingTexts& texts);
};

}  // namespace zesim::sim

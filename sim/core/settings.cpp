#include "sim/core/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "sim/core/error.h"
#include "sim/core/text.h"

namespace zesim::sim {
namespace {

constexpr auto kVariables = std::to_array<std::pair<const char*, std::string SettingTexts::*>>({
    {"ZESIM_DEVICE", &SettingTexts::device},
    {"ZESIM_DRIVER", &SettingTexts::driver},
    {"ZESIM_TILES", &SettingTexts::tiles},
    {"ZESIM_NO_DELEGATE", &SettingTexts::noDelegate},
    {"ZESIM_DUMP", &SettingTexts::dump},
});

std::string_view orDefault(std::string_view text, std::string_view fallback) {
  return text.empty() ? fallback : text;
}

bool parseSwitch(std::string_view variable, std::string_view text) {
  const std::string value = lowerCase(trim(text));
  if (value == "1" || value == "true" || value == "yes" || value == "on") return true;
  require(value.empty() || value == "0" || value == "false" || value == "no" || value == "off",
          Problem::BadSetting, "{} must be 1 or 0, not '{}'.", variable, text);
  return false;
}

int parseTiles(std::string_view text, const DeviceProfile& device) {
  if (text.empty()) return 0;
  const int tiles = parseNumber<int>(text).value_or(0);
  require(tiles >= 1 && tiles <= device.clusters, Problem::BadSetting,
          "--tiles cannot be '{}': {} allows 1 to {}.", text, device.title, device.clusters);
  return tiles;
}

}  // namespace

std::string_view parseChoice(std::string_view option, std::string_view text,
                             std::initializer_list<std::string_view> allowed) {
  if (text.empty()) return *allowed.begin();
  const auto* found = std::ranges::find(allowed, lowerCase(trim(text)));
  require(found != allowed.end(), Problem::BadSetting, "{} cannot be '{}'. Choose from {}.", option, text,
          fmt::join(allowed, ", "));
  return *found;
}

SettingTexts SettingTexts::fromEnvironment() {
  SettingTexts texts;
  for (const auto& [name, field] : kVariables) {
    if (const char* value = std::getenv(name)) texts.*field = value;
  }
  return texts;
}

Variables SettingTexts::toVariables() const {
  Variables variables;
  for (const auto& [name, field] : kVariables) {
    if (!(this->*field).empty()) variables.emplace_back(name, this->*field);
  }
  return variables;
}

Settings Settings::parse(const SettingTexts& texts) {
  const Profile profile =
      findProfile(orDefault(texts.device, kDefaultDevice), orDefault(texts.driver, kDefaultRelease));
  return {.profile = profile,
          .tiles = parseTiles(texts.tiles, *profile.device),
          .delegate = !parseSwitch("ZESIM_NO_DELEGATE", texts.noDelegate),
          .dumpFolder = texts.dump};
}

}  // namespace zesim::sim

#include "sim/core/system/environment.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>

namespace zesim::sim {
namespace {

using Values = std::map<std::string, std::string, std::less<>>;

// `zesim run` and `zesim env` both set it.
constexpr const char* kMarker = "ZESIM_TARGET";

void remember(std::string_view entry, Values& values) {
  const size_t equals = entry.find('=');
  if (entry.starts_with("ZE") && equals != std::string_view::npos)
    values.emplace(entry.substr(0, equals), entry.substr(equals + 1));
}

// Never destroyed, since calls may come from exit handlers.
const Values& remembered() {
  static const Values& values = *[] {
    auto* found = new Values;
    if (std::getenv(kMarker) != nullptr) {
      for (char** entry = environ; *entry != nullptr; ++entry) remember(*entry, *found);
    } else {
      std::ifstream initial("/proc/self/environ");
      for (std::string entry; std::getline(initial, entry, '\0');) remember(entry, *found);
    }
    return found;
  }();
  return values;
}

[[gnu::constructor]] void rememberAtLoad() {
  if (std::getenv(kMarker) != nullptr) remembered();
}

}  // namespace

std::string variable(const char* name) {
  if (const char* value = std::getenv(name)) return value;
  if (std::getenv(kMarker) != nullptr || !remembered().contains(kMarker)) return {};
  const auto found = remembered().find(name);
  return found == remembered().end() ? "" : found->second;
}

}  // namespace zesim::sim

#include "zesim/target.h"

#include <fmt/ranges.h>
#include <strings.h>

#include <array>
#include <filesystem>
#include <sstream>
#include <vector>

#include "checks.h"
#include "zesim/abi/zesim.h"

namespace zesim {

Target parseTarget(std::string_view text) {
  if (text.empty()) return Target::Sim;
  for (const Target target : {Target::Sim, Target::Hardware, Target::Checked, Target::Shadow}) {
    if (strcasecmp(std::string(text).c_str(), nameOf(target).data()) == 0) return target;
  }
  detail::refuse("The target (--target, {}) cannot be '{}'. Choose from sim, hardware, checked, shadow.",
                 kTargetVariable, text);
}

Target currentTarget() {
  const char* text = std::getenv(kTargetVariable);
  return parseTarget(text == nullptr ? "" : text);
}

std::string_view nameOf(Target target) {
  return std::array{"sim", "hardware", "checked", "shadow"}[static_cast<size_t>(target)];
}

std::string foreignDrivers() {
  const char* list = std::getenv(kDriversVariable);
  std::istringstream entries(list == nullptr ? "" : list);
  std::vector<std::string> kept;
  for (std::string entry; std::getline(entries, entry, ',');) {
    if (!entry.empty() && !std::filesystem::path(entry).filename().string().starts_with("libze_zesim_"))
      kept.push_back(entry);
  }
  const char* behind = std::getenv(abi::kRealDriversVariable);
  if (kept.empty() && list != nullptr && behind != nullptr) return behind;
  return fmt::format("{}", fmt::join(kept, ","));
}

}  // namespace zesim

#include "sim/driver/calls/role.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "sim/core/system/environment.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

bool isNamedToTheLoader() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&isNamedToTheLoader), &self);
  const std::filesystem::path own = self.dli_fname;
  return std::ranges::any_of(split(variable("ZE_ENABLE_ALT_DRIVERS"), ','), [&](const std::string& entry) {
    std::error_code error;
    return entry == own.filename() || equivalent(own, entry, error);
  });
}

}  // namespace

Role role() {
  static const Role chosen = [] {
    const std::string target = lowerCase(variable("ZESIM_TARGET"));
    if ((target != "checked" && target != "shadow") || !isNamedToTheLoader()) return Role::Simulates;
    return target == "checked" ? Role::Watches : Role::Shadows;
  }();
  return chosen;
}

}  // namespace zesim::sim

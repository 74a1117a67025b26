#include "sim/core/settings/extra_checks.h"

#include "sim/core/settings/settings.h"
#include "sim/core/text/text.h"

namespace zesim::sim {

ExtraChecks ExtraChecks::parse(std::string_view list) {
  ExtraChecks checks;
  for (const std::string& word : split(list, ',')) {
    const std::string_view name = parseChoice(
        "--check", equalIgnoringCase(word, "uninitialized") ? "uninitialised" : word, choicesOf("--check"));
    checks.races |= name == "races" || name == "all";
    checks.uninitialised |= name == "uninitialised" || name == "all";
    checks.leaks |= name == "leaks" || name == "all";
    checks.hostAccess |= name == "host-access" || name == "all";
  }
  return checks;
}

}  // namespace zesim::sim

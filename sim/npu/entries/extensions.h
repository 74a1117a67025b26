#pragma once

#include <string>
#include <vector>

#include "sim/driver/objects/driver.h"

namespace zesim::sim {

// In the order in which Intel's driver lists them.
std::vector<Extension> listExtensions(const Profile& profile);

// The table or private function behind a name, or null (rule D5).
void* findExtensionTable(std::string_view name);

}  // namespace zesim::sim

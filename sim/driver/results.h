#pragma once

#include <level_zero/ze_api.h>

#include <string>

namespace zesim::sim {

// Without its prefix: "INVALID_ARGUMENT".
std::string nameOf(ze_result_t result);

}  // namespace zesim::sim

#pragma once

#include <level_zero/ze_api.h>

#include <span>
#include <string>

namespace zesim::sim {

struct NamedResult {
  ze_result_t result;
  std::string_view name;
};
std::span<const NamedResult> allResults();

// Without its prefix: "INVALID_ARGUMENT".
std::string nameOf(ze_result_t result);

}  // namespace zesim::sim

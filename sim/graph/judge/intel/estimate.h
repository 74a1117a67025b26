#pragma once

#include <filesystem>

#include "sim/graph/judge/data/judgement.h"

namespace zesim::sim {

// In NPU_COMPILATION_MODE_PARAMS, these make the compiler write its schedule and its strategies to files.
inline constexpr std::string_view kEstimateParameters =
    "enable-schedule-trace=true write-strategy-to-json=true";

// From those files, if they are in that folder.
std::optional<Estimate> readEstimate(const std::filesystem::path& folder);

}  // namespace zesim::sim

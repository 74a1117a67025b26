#pragma once

#include <level_zero/ze_api.h>

#include <array>
#include <string>
#include <vector>

namespace zesim::sim {

// The ends of the two build flags that have an effect here. The others only tune a real compiler.
inline constexpr std::string_view kLargeBuffers = "greater-than-4GB-buffer-required";
inline constexpr std::string_view kFp64FailsLater = "poison-unsupported-fp64-kernels";
inline constexpr std::array kModuleFlags = {kLargeBuffers, kFp64FailsLater};

// The prepared SPIR-V that a descriptor holds, marked with those flags.
std::vector<std::string> readSources(const ze_module_desc_t& descriptor);

}  // namespace zesim::sim

#include "sim/driver/results.h"

#include <fmt/core.h>

#include <array>

namespace zesim::sim {
namespace {

struct NamedResult {
  ze_result_t result;
  std::string_view name;
};

#define FAILURE(name) \
  NamedResult { ZE_RESULT_ERROR_##name, #name }
constexpr std::array kResults = {
    NamedResult{ZE_RESULT_SUCCESS, "SUCCESS"},
    NamedResult{ZE_RESULT_NOT_READY, "NOT_READY"},
    FAILURE(DEVICE_LOST),
    FAILURE(OUT_OF_HOST_MEMORY),
    FAILURE(OUT_OF_DEVICE_MEMORY),
    FAILURE(MODULE_BUILD_FAILURE),
    FAILURE(MODULE_LINK_FAILURE),
    FAILURE(DEVICE_REQUIRES_RESET),
    FAILURE(DEVICE_IN_LOW_POWER_STATE),
    FAILURE(INSUFFICIENT_PERMISSIONS),
    FAILURE(NOT_AVAILABLE),
    FAILURE(DEPENDENCY_UNAVAILABLE),
    FAILURE(UNINITIALIZED),
    FAILURE(UNSUPPORTED_VERSION),
    FAILURE(UNSUPPORTED_FEATURE),
    FAILURE(INVALID_ARGUMENT),
    FAILURE(INVALID_NULL_HANDLE),
    FAILURE(HANDLE_OBJECT_IN_USE),
    FAILURE(INVALID_NULL_POINTER),
    FAILURE(INVALID_SIZE),
    FAILURE(UNSUPPORTED_SIZE),
    FAILURE(UNSUPPORTED_ALIGNMENT),
    FAILURE(INVALID_SYNCHRONIZATION_OBJECT),
    FAILURE(INVALID_ENUMERATION),
    FAILURE(UNSUPPORTED_ENUMERATION),
    FAILURE(INVALID_NATIVE_BINARY),
    FAILURE(INVALID_COMMAND_LIST_TYPE),
    FAILURE(OVERLAPPING_REGIONS),
    FAILURE(UNKNOWN),
};
#undef FAILURE

}  // namespace

std::string nameOf(ze_result_t result) {
  for (const NamedResult& named : kResults) {
    if (named.result == result) return std::string(named.name);
  }
  return fmt::format("{:#x}", static_cast<uint32_t>(result));
}

}  // namespace zesim::sim

#include "sim/commands/allocation.h"

#include <fmt/format.h>

namespace zesim::sim {

std::string describeAllocation(size_t size, ze_memory_type_t type) {
  const char* kind = type == ZE_MEMORY_TYPE_DEVICE   ? "device"
                     : type == ZE_MEMORY_TYPE_SHARED ? "shared"
                                                     : "host";
  return fmt::format("a {}-byte {} allocation", size, kind);
}

}  // namespace zesim::sim

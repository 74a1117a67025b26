#pragma once

#include <bit>

#include "sim/driver/context.h"
#include "sim/jit/launch.h"

namespace zesim::sim {

struct KernelPayload {
  jit::Launch launch;
  std::shared_ptr<const Context> context;
  std::shared_ptr<const std::vector<std::string>> roles;  // of its arguments
};

inline jit::Extent extentOf(const Allocation& allocation) {
  return {std::bit_cast<uint64_t>(allocation.base), allocation.size};
}

// The GPU's back end.
std::unique_ptr<Backend> makeKernelSimulator();

}  // namespace zesim::sim

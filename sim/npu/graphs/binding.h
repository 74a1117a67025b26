#pragma once

#include <optional>

#include "sim/driver/objects/context.h"
#include "zesim/abi/graph.h"

namespace zesim::sim {

// In elements, innermost dimension first (rule S4).
using UserStrides = std::array<uint32_t, abi::kArgumentDimensions>;

// What the caller set for one argument. Nothing about it has been checked (rule V3).
struct Binding {
  const void* address = nullptr;
  std::optional<UserStrides> strides;
  bool stridesAreStale = false;

  // For a new binding that brings no strides: they go (rules V4 and U5), or on one release stay (rule R3).
  void dropStrides();
};

// Finds each binding in memory, with the checks of Intel's driver: it is set, lies in known memory, and has
// room there if it were dense (rules X1 to X3). Refuses with `refusal`.
SharedCommand bindGraph(const std::shared_ptr<const GraphSignature>& signature,
                        std::shared_ptr<const GraphPayload> payload, const std::vector<Binding>& bindings,
                        const Context& context, ze_result_t refusal);

}  // namespace zesim::sim

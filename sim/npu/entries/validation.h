#pragma once

#include <optional>

#include "sim/checks/calls.h"
#include "sim/driver/objects/chain.h"

namespace zesim::sim {

// Whether the variables of Level Zero's parameter validation are set, which the driver itself obeys.
bool validatesParameters();

// Rule D11: under validation, a struct needs its exact stype, and may chain only structs of `chainedType`.
template <typename Struct>
void validate(const Struct& given, std::optional<uint32_t> chainedType = {}) {
  if (!validatesParameters()) return;
  refuseUnless(given.stype == Struct::kType, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The struct's stype is {:#x}, and must be {:#x}.", given.stype, Struct::kType);
  walkChain(given.pNext, [&](Link link) {
    if (link.type() != chainedType) link.refuseAsUnknown();
  });
}

}  // namespace zesim::sim

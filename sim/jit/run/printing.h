#pragma once

#include <optional>

#include "sim/jit/run/program.h"

namespace zesim::sim::jit {

// What OpenCL's printf makes of a format and the components of its operands. Strings are read only from the
// program's own variables. Nothing if the call is malformed.
std::optional<std::string> formatPrintf(const Program& program, uint64_t format,
                                        std::span<const uint64_t> values);

}  // namespace zesim::sim::jit

#pragma once

#include "sim/graph/ops/site.h"

namespace zesim::sim {

// The same product of stacks, for a right operand that has only one matrix for every `sharers` along the last
// axis of its stack. Null if `op` is no such product.
OpPointer withSharedMatrices(const Op& op, int64_t sharers);

}  // namespace zesim::sim

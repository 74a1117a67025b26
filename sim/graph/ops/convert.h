#pragma once

#include "sim/graph/ops/site.h"

namespace zesim::sim {

// Copies its operand, converting to the type of the result.
OpPointer makeCopy(Op::Kind kind, Op::Order order);

}  // namespace zesim::sim

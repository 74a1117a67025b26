#pragma once

#include "sim/graph/ops/site.h"

namespace zesim::sim {

// Copies its operand, converting to the type of the result.
OpPointer makeCopy(Op::Kind kind, Op::Order order);

// Between the bytes of a packed tensor of that type, and its elements.
OpPointer makeUnpack(const TensorType& type);
OpPointer makePack(const TensorType& type);

}  // namespace zesim::sim

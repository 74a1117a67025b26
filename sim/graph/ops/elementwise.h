#pragma once

#include "sim/graph/ir/device_ops.h"
#include "sim/graph/ops/site.h"

namespace zesim::sim {

// `second` is `first` for an op with one input. `out` may be either.
template <typename T>
using ElementLoop = void (*)(const T* first, const T* second, T* out, size_t length);

struct ElementwiseOp {
  std::string_view type;
  Opsets opsets;
  size_t inputs;
  ElementLoop<float> floats;
  ElementLoop<int64_t> integers = nullptr;  // null if the op is for floats alone
  // A row with a condition is a variant, and comes before the op's general row.
  struct {
    std::string_view attribute;
    std::string_view value;
    std::string_view otherValue;  // the one that the general row implements
  } when{};
};

// With loops for the best instruction set that the CPU has.
std::span<const ElementwiseOp> elementwiseOps();
// The first row of a type that is in the table.
const ElementwiseOp& findElementwise(std::string_view type);

OpPointer makeElementwise(const Site& site);

// result = op(first, second), for views of one shape. Integers are computed in 64 bits, then wrap.
void applyElementwise(const ElementwiseOp& op, const View& first, const View& second, const View& result);

}  // namespace zesim::sim

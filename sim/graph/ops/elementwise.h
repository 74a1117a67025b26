#pragma once

#include "sim/graph/ir/device_ops.h"
#include "sim/graph/ops/site.h"

namespace zesim::sim {

// `out` may be one of `in`.
template <typename T>
using ElementLoop = void (*)(const T* const* in, T* out, size_t length);

struct ElementwiseOp {
  enum class Form {
    Plain,
    Compares,    // gives booleans
    Selects,     // its first input is boolean
    PerChannel,  // a second input of one axis runs along the channels
    Quantizes,   // its other inputs are not rounded
  };

  std::string_view type;
  Opsets opsets;
  size_t inputs;
  ElementLoop<float> floats;  // either loop may be null
  ElementLoop<int64_t> integers = nullptr;
  Form form = Form::Plain;
  // Numbers that the loops get after the inputs.
  std::array<std::string_view, 2> attributes{};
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

// The views have one shape. Integers are computed in 64 bits, then wrap.
void applyElementwise(const ElementwiseOp& op, std::span<const View> inputs, const View& result);

}  // namespace zesim::sim

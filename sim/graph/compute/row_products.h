#pragma once

#include <optional>

#include "sim/core/tensor/view.h"

namespace zesim::sim {

// A matrix with one row for each column of a product, read where it lies: (stored - zero) * scale.
struct WeightRows {
  View stored;  // of a packed type, its bytes
  ElementType type;
  // Each is rows by groups, which share a row equally.
  std::optional<View> scales;
  std::optional<View> zeros;
};

// product = left * weights transposed, all of rank 2. It suits weights that are used once, since it does not
// lay them out anew. An element's bits depend on neither the strides nor the other rows and columns.
void multiplyRows(const View& left, const WeightRows& weights, const View& product);

}  // namespace zesim::sim

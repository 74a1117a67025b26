#pragma once

#include <span>

#include "sim/graph/compute/rows.h"

// The inner loops of matrix products, in the best instruction set that the CPU has. Each sum runs in one
// fixed order, so its bits do not depend on which other sums are made with it.
namespace zesim::sim {

// Lengths that are a multiple of this suit every instruction set.
inline constexpr int64_t kLanes = 16;

// Rows are best given in multiples of this.
inline constexpr int64_t kRowsInBlock = 6;

// Some rows of a product, for a few columns and a part of the depth. All offsets count floats.
struct PanelProduct {
  const float* left;
  std::span<const int64_t> leftRows;
  std::span<const int64_t> leftDepth;
  Row panel;      // f32 or f16: for each step of the depth the columns, filled up to a multiple of kLanes
  int64_t pitch;  // of the panel, in its elements
  int64_t columns;
  float* out;
  const int64_t* outRows;
  bool accumulates;
  float* copy;  // room for the panel as f32; may be null
};

// out[r][c] = the sum over k of left[r][k] * panel[k][c].
void multiplyPanel(const PanelProduct& product);
// out[r][c] = the sum over k of left[r][k][c] * panel[k][c], where c steps through adjacent floats.
void multiplyPanelByColumn(const PanelProduct& product);

inline constexpr int64_t kDottedRows = 4;

struct RowProducts {
  const float* left;  // with zeros after each row, up to a multiple of kLanes
  int64_t rows;
  // For pairs, their number: a row of `left` then has the even elements, and after them the odd.
  int64_t depth;
  Plane right;         // adjacent f32, f16, i8 or u8, or pairs of i4 or u4
  const float* zeros;  // to subtract from each row of u8 or u4; may be null
  int64_t columns;
  float* out;  // with room for a multiple of kDottedRows in each row
  int64_t outPitch;
};

// out[r][c] = the sum over k of left[r][k] * right[c][k].
void dotRows(const RowProducts& products);

}  // namespace zesim::sim

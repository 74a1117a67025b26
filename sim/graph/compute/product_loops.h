#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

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
  const float* panel;  // a row of `width` for each step of the depth
  int64_t width;       // a multiple of kLanes
  float* out;
  const int64_t* outRows;
  bool accumulates;
  std::span<const std::byte> upcoming;  // memory to fetch meanwhile
};

// out[r][c] = the sum over k of left[r][k] * panel[k][c].
void multiplyPanel(const PanelProduct& product);
// out[r][c] = the sum over k of left[r][k][c] * panel[k][c], where c steps through adjacent floats.
void multiplyPanelByColumn(const PanelProduct& product);

inline constexpr int64_t kDottedRows = 4;
// out[r][c] = the sum over k of left[r][k] * right[c][k], for kDottedRows rows of `right`. All are dense, and
// `depth` is a multiple of kLanes.
void dotRows(const float* left, int64_t rows, const float* right, int64_t depth, float* out,
             int64_t outPitch);

}  // namespace zesim::sim

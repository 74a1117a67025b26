#pragma once

#include <array>
#include <span>

#include "sim/core/view.h"

namespace zesim::sim {

// Elements at a fixed distance, in bytes, from each other. They need not be aligned.
struct Row {
  std::byte* data;
  ElementType type;
  int64_t step;

  template <typename T>
  static Row of(T* values, ElementType type) {
    return {reinterpret_cast<std::byte*>(values), type, sizeof(T)};
  }
  [[nodiscard]] Row from(int64_t element) const { return {data + element * step, type, step}; }
  [[nodiscard]] bool isArrayOf(ElementType wanted) const {
    return type == wanted && step == sizeOf(type) && (reinterpret_cast<uintptr_t>(data) & (step - 1)) == 0;
  }
};

// Rewrites views of one shape with the fewest and longest rows, in the first view's order in memory.
// Afterwards they have at least one axis, and the last one runs along the rows.
void mergeAxes(std::span<View> views);

// Calls visit(rows, length) for matching rows of views that have the same shape.
template <size_t N, typename Visit>
void forEachRow(std::array<View, N> views, Visit visit) {
  if (views[0].elements() == 0) return;
  mergeAxes(views);
  const size_t inner = views[0].rank() - 1;
  const Dims& shape = views[0].shape;
  std::array<Row, N> rows{};
  std::array<int64_t, N> sizes{};
  for (size_t i = 0; i < N; ++i) {
    sizes[i] = sizeOf(views[i].type);
    rows[i] = {views[i].data, views[i].type, views[i].strides[inner] * sizes[i]};
  }
  std::array<int64_t, kMaxRank> index{};
  for (size_t axis = 0; axis != SIZE_MAX;) {
    visit(rows, shape[inner]);
    for (axis = inner; axis-- > 0;) {
      const bool wraps = ++index[axis] == shape[axis];
      const int64_t moves = wraps ? 1 - shape[axis] : 1;
      for (size_t i = 0; i < N; ++i) rows[i].data += moves * views[i].strides[axis] * sizes[i];
      if (!wraps) break;
      index[axis] = 0;
    }
  }
}

}  // namespace zesim::sim

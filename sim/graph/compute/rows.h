#pragma once

#include <array>
#include <span>

#include "sim/core/tensor/view.h"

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
  // The first along its last axis.
  static Row firstOf(const View& view) {
    return {view.data, view.type, view.strides.back() * sizeOf(view.type)};
  }
  [[nodiscard]] Row from(int64_t element) const { return {data + element * step, type, step}; }
  [[nodiscard]] bool isArrayOf(ElementType wanted) const {
    return type == wanted && step == sizeOf(type) && (reinterpret_cast<uintptr_t>(data) & (step - 1)) == 0;
  }
};

// Rows at a fixed distance, in bytes, from each other.
struct Plane {
  Row first;
  int64_t pitch;

  [[nodiscard]] Row row(int64_t index) const { return {first.data + index * pitch, first.type, first.step}; }
  [[nodiscard]] Plane transposed() const { return {{first.data, first.type, pitch}, first.step}; }
};

// `count` positions from `first` on along one axis, and all of the other axes.
inline View partAlong(const View& view, size_t axis, int64_t first, int64_t count) {
  return view.crop(Box::whole(view.shape).along(axis, first, count));
}

// Whether it holds aligned f32 that are adjacent along its last axis.
inline bool hasAdjacentFloats(const View& view) { return Row::firstOf(view).isArrayOf(ElementType::F32); }

// Rewrites views of one shape with the fewest and longest rows, in the first view's order in memory.
// Afterwards they have at least two axes, and the last one runs along the rows.
void mergeAxes(std::span<View> views);

// Calls visit(planes, rows, length) for the last two axes of views that have the same shape.
template <size_t N, typename Visit>
void forEachPlane(const std::array<View, N>& views, Visit visit) {
  if (views[0].elements() == 0) return;
  const size_t outer = views[0].rank() - 2;
  const Dims& shape = views[0].shape;
  std::array<Plane, N> planes{};
  std::array<int64_t, N> sizes{};
  for (size_t i = 0; i < N; ++i) {
    sizes[i] = sizeOf(views[i].type);
    planes[i] = {{views[i].data, views[i].type, views[i].strides[outer + 1] * sizes[i]},
                 views[i].strides[outer] * sizes[i]};
  }
  std::array<int64_t, kMaxRank> index{};
  for (size_t axis = 0; axis != SIZE_MAX;) {
    visit(planes, shape[outer], shape[outer + 1]);
    for (axis = outer; axis-- > 0;) {
      const bool wraps = ++index[axis] == shape[axis];
      const int64_t moves = wraps ? 1 - shape[axis] : 1;
      for (size_t i = 0; i < N; ++i) planes[i].first.data += moves * views[i].strides[axis] * sizes[i];
      if (!wraps) break;
      index[axis] = 0;
    }
  }
}

// Calls visit(rows, length) for matching rows of views whose axes have been merged.
template <size_t N, typename Visit>
void forEachRow(const std::array<View, N>& views, Visit visit) {
  forEachPlane(views, [&](std::array<Plane, N> planes, int64_t count, int64_t length) {
    // Below this, the cost of starting a row outweighs that of striding along a longer axis.
    constexpr int64_t kShortRow = 8;
    if (length < kShortRow && count > length) {
      std::swap(count, length);
      for (Plane& plane : planes) plane = plane.transposed();
    }
    std::array<Row, N> rows{};
    for (int64_t row = 0; row < count; ++row) {
      for (size_t i = 0; i < N; ++i) rows[i] = planes[i].row(row);
      visit(rows, length);
    }
  });
}

}  // namespace zesim::sim

#include "sim/graph/compute/rows.h"

#include <cstdlib>

namespace zesim::sim {
namespace {

// Below this, the cost of starting a row outweighs that of striding along a longer axis.
constexpr int64_t kShortRow = 8;

Dims axesByStride(const View& view) {
  Dims axes;
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] == 1) continue;
    // An insertion sort: stable, and without the allocation of std::stable_sort.
    axes.append(static_cast<int64_t>(axis));
    for (size_t i = axes.size() - 1; i > 0; --i) {
      if (std::abs(view.strides[axes[i - 1]]) >= std::abs(view.strides[axes[i]])) break;
      std::swap(axes[i - 1], axes[i]);
    }
  }
  return axes;
}

}  // namespace

void mergeAxes(std::span<View> views) {
  Dims kept;
  Dims shape;
  for (const int64_t axis : axesByStride(views[0])) {
    const int64_t length = views[0].shape[axis];
    const auto continues = [&](const View& view) {
      return view.strides[kept.back()] == view.strides[axis] * length;
    };
    if (!kept.empty() && std::ranges::all_of(views, continues)) {
      kept[kept.size() - 1] = axis;
      shape[shape.size() - 1] *= length;
    } else {
      kept.append(axis);
      shape.append(length);
    }
  }
  if (const size_t rank = kept.size();
      rank > 1 && shape[rank - 1] < kShortRow && shape[rank - 2] > shape[rank - 1]) {
    std::swap(kept[rank - 1], kept[rank - 2]);
    std::swap(shape[rank - 1], shape[rank - 2]);
  }
  for (View& view : views) {
    view.strides = kept.empty() ? Dims{1} : view.strides.pick(kept);
    view.shape = kept.empty() ? Dims{1} : shape;
  }
}

}  // namespace zesim::sim

#include "sim/graph/compute/rows.h"

#include <cstdlib>

namespace zesim::sim {
namespace {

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
  const size_t lacking = 2 - std::min<size_t>(kept.size(), 2);
  for (View& view : views) {
    const Dims strides = view.strides;
    view.shape = view.strides = {};
    for (size_t i = 0; i < lacking + kept.size(); ++i) {
      view.shape.append(i < lacking ? 1 : shape[i - lacking]);
      // The axes that are made up have one element, and only the last has a stride.
      view.strides.append(i < lacking ? static_cast<int64_t>(i) : strides[kept[i - lacking]]);
    }
  }
}

}  // namespace zesim::sim

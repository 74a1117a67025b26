#include "sim/core/tensor/overlap.h"

#include <utility>
#include <vector>

#include "sim/core/tensor/byte_set.h"

namespace zesim::sim {
namespace {

const std::byte* endOf(const View& view) { return view.data + spanOf(view).size(); }

}  // namespace

bool overlapsItself(const View& view) {
  if (view.elements() == 0) return false;
  // Usually each stride steps over all that the shorter ones span, and then nothing can collide.
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < view.rank(); ++axis) axes.emplace_back(view.strides[axis], view.shape[axis]);
  std::ranges::sort(axes);
  int64_t span = 0;
  const bool nests = std::ranges::all_of(axes, [&](const auto& axis) {
    return axis.second == 1 || axis.first > std::exchange(span, span + axis.first * (axis.second - 1));
  });
  return !nests && ByteSet(view).bytes() < static_cast<size_t>(view.elements() * sizeOf(view.type));
}

bool spansMeet(const View& first, const View& second) {
  return first.elements() > 0 && second.elements() > 0 && first.data < endOf(second) &&
         second.data < endOf(first);
}

bool shareBytes(const View& first, const View& second) {
  return spansMeet(first, second) && ByteSet(first).meets(ByteSet(second));
}

bool coincide(const View& first, const View& second) {
  if (first.data != second.data || endOf(first) != endOf(second)) return false;
  if (first.isDense() && second.isDense()) return true;
  return sizeOf(first.type) == sizeOf(second.type) && first.shape == second.shape &&
         std::ranges::all_of(Dims::iota(first.rank()), [&](int64_t axis) {
           return first.shape[axis] == 1 || first.strides[axis] == second.strides[axis];
         });
}

}  // namespace zesim::sim

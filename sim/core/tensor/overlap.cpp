#include "sim/core/tensor/overlap.h"

#include <utility>
#include <vector>

namespace zesim::sim {
namespace {

const std::byte* endOf(const View& view) {
  Dims last = view.shape;
  for (int64_t& length : last) --length;
  return view.at(last) + sizeOf(view.type);
}

// Calls visit(start, bytes) for runs without gaps that together are the view's elements.
template <typename Visit>
void forEachRun(const View& view, Visit visit) {
  Dims outer = view.shape;
  int64_t run = 1;
  for (size_t axis = view.rank(); axis-- > 0;) {
    if (view.strides[axis] == run) run *= std::exchange(outer[axis], 1);
  }
  forEachIndex(outer, [&](const Dims& index) { visit(view.at(index), run * sizeOf(view.type)); });
}

// One bit for each byte of a range of memory. Runs are clipped to it.
class ByteMarks {
 public:
  ByteMarks(const std::byte* first, const std::byte* last) : first_(first), marks_(last - first) {}

  void mark(const std::byte* start, int64_t bytes) { std::fill(at(start), at(start + bytes), true); }
  bool anyMarked(const std::byte* start, int64_t bytes) {
    return std::find(at(start), at(start + bytes), true) != at(start + bytes);
  }

 private:
  std::vector<bool>::iterator at(const std::byte* address) {
    return marks_.begin() + std::clamp<int64_t>(address - first_, 0, std::ssize(marks_));
  }

  const std::byte* first_;
  std::vector<bool> marks_;
};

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
  if (nests) return false;
  ByteMarks seen(view.data, endOf(view));
  bool collides = false;
  forEachRun(view, [&](const std::byte* start, int64_t bytes) {
    collides = collides || seen.anyMarked(start, bytes);
    seen.mark(start, bytes);
  });
  return collides;
}

bool spansMeet(const View& first, const View& second) {
  return first.elements() > 0 && second.elements() > 0 && first.data < endOf(second) &&
         second.data < endOf(first);
}

bool shareBytes(const View& first, const View& second) {
  if (!spansMeet(first, second)) return false;
  ByteMarks used(std::max(first.data, second.data), std::min(endOf(first), endOf(second)));
  bool shared = false;
  forEachRun(first, [&](const std::byte* run, int64_t bytes) { used.mark(run, bytes); });
  forEachRun(second,
             [&](const std::byte* run, int64_t bytes) { shared = shared || used.anyMarked(run, bytes); });
  return shared;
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

#include <cstdlib>

#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

class Slice final : public Op {
 public:
  Slice(const Dims& starts, const Dims& steps) : Op({.kind = Kind::Moves}), starts_(starts), steps_(steps) {}

  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override {
    Box box = result;
    for (size_t axis = 0; axis < starts_.size(); ++axis) {
      const int64_t first = starts_[axis] + result.origin[axis] * steps_[axis];
      const int64_t last = first + (result.shape[axis] - 1) * steps_[axis];
      box = box.along(axis, std::min(first, last), std::abs(last - first) + 1);
    }
    return box;
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    View picked = operands[0].view;
    for (size_t axis = 0; axis < steps_.size(); ++axis) {
      if (steps_[axis] < 0)
        picked.data += (picked.shape[axis] - 1) * picked.strides[axis] * sizeOf(picked.type);
      picked.strides[axis] *= steps_[axis];
    }
    picked.shape = result.view.shape;
    copy(picked, result.view);
  }

 private:
  Dims starts_;
  Dims steps_;
};

}  // namespace

OpPointer makeSlice(const Site& site) {
  site.expectPorts(4, 5);
  const TensorType& data = site.input(0);
  const Dims firsts = site.integers(1);
  const Dims stops = site.integers(2);
  const Dims steps = site.integers(3);
  const Dims axes = site.inputCount() == 5 ? site.integers(4) : Dims::iota(firsts.size());
  expect(stops.size() == firsts.size() && steps.size() == firsts.size() && axes.size() == firsts.size(),
         "Start {}, stop {}, step {} and axes {} differ in length.", firsts, stops, steps, axes);

  Dims shape = data.shape;
  Dims allStarts = Dims::filled(data.rank(), 0);
  Dims allSteps = Dims::filled(data.rank(), 1);
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t axis = checkedAxis(axes[i], data.rank());
    const int64_t length = data.shape[axis];
    expect(steps[i] != 0, "The step on axis {} is 0.", axis);
    // A longer step picks one element all the same, and could overflow.
    const int64_t step = std::clamp(steps[i], -length - 1, length + 1);
    // As in Python: negative positions count from the end, and any position may lie outside.
    const auto position = [&](int64_t value) {
      const int64_t lowest = step > 0 ? 0 : -1;
      return std::clamp(value < 0 ? value + length : value, lowest, length + lowest);
    };
    const int64_t distance = (position(stops[i]) - position(firsts[i])) * (step > 0 ? 1 : -1);
    shape[axis] = ceilDiv(std::max<int64_t>(distance, 0), std::abs(step));
    allStarts[axis] = position(firsts[i]);
    allSteps[axis] = shape[axis] > 1 ? step : 1;
  }
  site.expectResult({data.element, shape});
  return std::make_unique<Slice>(allStarts, allSteps);
}

}  // namespace zesim::sim

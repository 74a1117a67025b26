#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

class Concat final : public Op {
 public:
  // Operand i fills `bounds[i]` up to `bounds[i + 1]` along `axis`.
  Concat(std::vector<size_t> operands, size_t axis, std::vector<int64_t> bounds)
      : Op({.operands = std::move(operands),
            .kind = Kind::Moves,
            .order = Order::LikeOperands,
            .onlyCopies = true}),
        axis_(axis),
        bounds_(std::move(bounds)) {}

  [[nodiscard]] Box window(size_t operand, const Box& result) const override {
    const auto inside = [&](int64_t position) {
      return std::clamp(position, bounds_[operand], bounds_[operand + 1]) - bounds_[operand];
    };
    const int64_t first = inside(result.origin[axis_]);
    return result.along(axis_, first, inside(result.end(axis_)) - first);
  }

  [[nodiscard]] std::pair<size_t, size_t> operandsFor(const Box& result) const override {
    return {std::ranges::upper_bound(bounds_, result.origin[axis_]) - bounds_.begin() - 1,
            std::ranges::lower_bound(bounds_, result.end(axis_)) - bounds_.begin()};
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    const size_t skipped = operandsFor(result.box()).first;
    for (size_t i = 0; i < operands.size(); ++i) {
      const View& part = operands[i].view;
      if (part.elements() == 0) continue;
      const int64_t first = bounds_[skipped + i] + operands[i].origin[axis_] - result.origin[axis_];
      copy(part, partAlong(result.view, axis_, first, part.shape[axis_]));
    }
  }

 private:
  size_t axis_;
  std::vector<int64_t> bounds_;
};

}  // namespace

OpPointer makeConcat(const Site& site) {
  site.expectPorts(1, SIZE_MAX);
  const TensorType& first = site.input(0);
  const size_t axis = checkedAxis(site.attributes().integer("axis"), first.rank());
  std::vector<size_t> operands = firstInputs(site.inputCount());
  std::vector<int64_t> bounds = {0};
  for (const size_t i : operands) {
    const Dims& shape = site.input(i).shape;
    site.expectSameType(i, 0);
    expect(shape.size() == first.rank() && shape.with(axis, 0) == first.shape.with(axis, 0),
           "The dimensions {} and {} differ beyond axis {}.", first.shape, shape, axis);
    bounds.push_back(bounds.back() + shape[axis]);
  }
  site.expectResult({first.element, first.shape.with(axis, bounds.back())});
  return std::make_unique<Concat>(std::move(operands), axis, std::move(bounds));
}

}  // namespace zesim::sim

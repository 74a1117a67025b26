#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

class Transpose final : public Op {
 public:
  explicit Transpose(const Dims& order)
      : Op({.kind = Kind::Moves, .onlyCopies = true}), order_(order), inverse_(order) {
    for (const int64_t axis : Dims::iota(order.size())) inverse_[order[axis]] = axis;
  }

  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override {
    return {result.origin.pick(inverse_), result.shape.pick(inverse_)};
  }
  void compute(std::span<const Window> operands, const Window& result) const override {
    copy(operands[0].view.permute(order_), result.view);
  }

 private:
  Dims order_;
  Dims inverse_;
};

}  // namespace

OpPointer makeTranspose(const Site& site) {
  site.expectPorts(2, 2);
  const TensorType& data = site.input(0);
  const Dims axes = Dims::iota(data.rank());
  Dims order = site.integers(1);
  if (order.empty()) order = {std::reverse_iterator(axes.end()), std::reverse_iterator(axes.begin())};
  expect(std::ranges::is_permutation(order, axes), "The order {} is not a permutation of {} axes.", order,
         axes.size());
  site.expectResult({data.element, data.shape.pick(order)});
  return std::make_unique<Transpose>(order);
}

}  // namespace zesim::sim

#include "sim/graph/ops/op.h"

#include <numeric>

namespace zesim::sim {
namespace {

Op::Traits whole(Op::Traits traits, size_t operands, size_t rank) {
  traits.operands = firstInputs(operands);
  traits.wholeAxes = Dims::iota(rank);
  return traits;
}

}  // namespace

WholeOp::WholeOp(Traits traits, std::vector<Dims> operandShapes, size_t rank)
    : Op(whole(std::move(traits), operandShapes.size(), rank)), shapes_(std::move(operandShapes)) {}

Stretched Stretched::from(const Dims& shape, size_t first) {
  Dims axes = Dims::iota(shape.size());
  for (int64_t& axis : axes) axis += static_cast<int64_t>(first);
  return {shape, axes};
}

Box Stretched::window(const Box& result) const {
  Box box = Box::whole(shape);
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 1) continue;
    box.origin[i] = result.origin[axes[i]];
    box.shape[i] = result.shape[axes[i]];
  }
  return box;
}

View Stretched::over(const View& window, const Dims& result) const {
  View stretched{window.data, window.type, result, Dims::filled(result.size(), 0)};
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] != 1) stretched.strides[axes[i]] = window.strides[i];
  }
  return stretched;
}

bool repeatsAlong(const Op& op, size_t operand, size_t rank, size_t axis) {
  const Box corner = Box::whole(Dims::filled(rank, 1));
  return op.window(operand, corner.along(axis, 1, 1)) == op.window(operand, corner);
}

bool isPerChannel(const Op& op, size_t operand, size_t rank, size_t channels) {
  return std::ranges::all_of(Dims::iota(rank), [&](size_t axis) {
    return axis == channels || repeatsAlong(op, operand, rank, axis);
  });
}

std::vector<size_t> firstInputs(size_t count) {
  std::vector<size_t> inputs(count);
  std::iota(inputs.begin(), inputs.end(), 0);
  return inputs;
}

Box stackWindow(const Dims& shape, size_t batchRank, const Box& result, size_t resultBatchRank) {
  const Box stack = Stretched::from(shape.slice(0, batchRank), resultBatchRank - batchRank).window(result);
  Box window = Box::whole(shape);
  std::ranges::copy(stack.origin, window.origin.begin());
  std::ranges::copy(stack.shape, window.shape.begin());
  return window;
}

View broadcastStack(const View& matrices, const Dims& batch) {
  Dims shape = batch;
  shape.append(matrices.shape.from(matrices.rank() - 2));
  return matrices.broadcast(shape);
}

Dims withAxesLast(size_t rank, const Dims& axes) {
  Dims order;
  for (const int64_t axis : Dims::iota(rank)) {
    if (!axes.contains(axis)) order.append(axis);
  }
  order.append(axes);
  return order;
}

Dims withAxesFirst(size_t rank, Dims axes) {
  axes.append(withAxesLast(rank, axes).slice(0, rank - axes.size()));
  return axes;
}

}  // namespace zesim::sim

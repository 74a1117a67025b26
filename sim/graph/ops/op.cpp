#include "sim/graph/ops/op.h"

namespace zesim::sim {

Box stackWindow(const Dims& shape, size_t batchRank, const Box& result, size_t resultBatchRank) {
  Box window = Box::whole(shape);
  for (size_t axis = 0; axis < batchRank; ++axis) {
    const size_t resultAxis = axis + resultBatchRank - batchRank;
    if (shape[axis] != 1) window = window.along(axis, result.origin[resultAxis], result.shape[resultAxis]);
  }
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

}  // namespace zesim::sim

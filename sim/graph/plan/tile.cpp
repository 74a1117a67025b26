#include "sim/graph/plan/tile.h"

namespace zesim::sim {
namespace {

// Height if that gives every cluster a row, else the longest axis that the op lets us cut.
std::optional<size_t> chooseAxis(const Op& op, const Dims& shape, int clusters) {
  std::optional<size_t> longest;
  for (const int64_t axis : Dims::iota(shape.size())) {
    if (op.traits().wholeAxes.contains(axis)) continue;
    if (static_cast<size_t>(axis) + 2 == shape.size() && shape[axis] >= clusters) return axis;
    if (!longest || shape[axis] > shape[*longest]) longest = axis;
  }
  return longest;
}

Segment makeSegment(const Layer& layer, int cluster, const Box& result) {
  Segment segment{cluster, result};
  for (size_t i = 0; i < layer.head().operands.size(); ++i)
    segment.windows.push_back(layer.head().op->window(i, result));
  return segment;
}

}  // namespace

void tile(Plan& plan) {
  for (Layer& layer : plan.layers) {
    const Dims& shape = plan.values[layer.result].shape;
    if (shape.product() == 0) continue;
    Piece& piece = layer.pieces.emplace_back(Piece{Box::whole(shape)});
    const auto axis = chooseAxis(*layer.head().op, shape, plan.clusters);
    if (!axis) {
      piece.segments.push_back(makeSegment(layer, 0, piece.result));
      continue;
    }
    const int64_t count = std::min<int64_t>(plan.clusters, shape[*axis]);
    for (int64_t cluster = 0, first = 0; cluster < count; ++cluster) {
      const int64_t length = ceilDiv(shape[*axis] - first, count - cluster);
      piece.segments.push_back(
          makeSegment(layer, static_cast<int>(cluster), piece.result.along(*axis, first, length)));
      first += length;
    }
  }
}

}  // namespace zesim::sim

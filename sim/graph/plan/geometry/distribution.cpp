#include "sim/graph/plan/geometry/distribution.h"

#include <utility>

namespace zesim::sim {
namespace {

using Mode = Distribution::Mode;

int64_t alignmentOf(const Dims& alignment, size_t axis) { return alignment.empty() ? 1 : alignment[axis]; }

std::vector<Box> boxesAlong(const Box& whole, size_t axis, const std::vector<int64_t>& lengths) {
  std::vector<Box> boxes;
  boxes.reserve(lengths.size());
  int64_t first = 0;
  for (const int64_t length : lengths)
    boxes.push_back(whole.along(axis, std::exchange(first, first + length), length));
  return boxes;
}

// The split axis is the one with more than one part. With a single cluster there is none, so take height.
std::optional<size_t> findSplitAxis(const Dims& parts, int clusters) {
  const auto ones = std::ranges::count(parts, 1);
  if (clusters == 1)
    return ones == std::ssize(parts) ? std::optional(std::min(kHeight, parts.size() - 1)) : std::nullopt;
  if (ones + 1 != std::ssize(parts) || !parts.contains(clusters)) return std::nullopt;
  return std::ranges::find(parts, clusters) - parts.begin();
}

std::optional<std::vector<Box>> findSegments(const Dims& shape, size_t axis,
                                             const Distribution& distribution) {
  const Dims& alignment = distribution.alignment;
  const auto lengths =
      splitAxis(shape[axis], distribution.clusters, alignmentOf(alignment, axis), distribution.uniform);
  if (!lengths) return std::nullopt;
  std::vector<Box> segments = boxesAlong(Box::whole(shape), axis, *lengths);
  for (Box& segment : segments) {
    for (size_t other = 0; other < alignment.size(); ++other) {
      if (other == axis) continue;
      if (distribution.uniform) {
        segment.shape[other] -= shape[other] % alignment[other];
      } else if (&segment != &segments.back()) {
        segment.shape[other] = roundUp(shape[other], alignment[other]);
      }
    }
  }
  return segments;
}

// Turns each share's memory, which comes as its own segment, into its window.
bool overlap(std::vector<Share>& shares, const Dims& shape, size_t axis, const Distribution& distribution) {
  if (shape.size() != 4 || axis < kHeight || alignmentOf(distribution.alignment, axis) != 1) return false;
  const auto& [sizes, strides, padsBefore, padsAfter] = distribution.kernel;
  if (std::ranges::min(sizes) < 1 || std::ranges::min(strides) < 1) return false;
  if (std::ranges::min(padsBefore) < 0 || std::ranges::min(padsAfter) < 0) return false;
  const size_t i = axis - kHeight;
  const int64_t room = shape[axis] + padsBefore[i] + padsAfter[i] - sizes[i];
  const auto outputs =
      splitAxis(room < 0 ? 0 : room / strides[i] + 1, distribution.clusters, 1, distribution.uniform);
  if (!outputs) return false;
  int64_t output = 0;
  for (size_t cluster = 0; cluster < shares.size(); ++cluster) {
    Share& share = shares[cluster];
    int64_t first = std::clamp<int64_t>(output * strides[i] - padsBefore[i], 0, shape[axis]);
    output += (*outputs)[cluster];
    int64_t last = std::clamp((output - 1) * strides[i] - padsBefore[i] + sizes[i], first, shape[axis]);
    if (distribution.writtenByDpu) {
      first = std::min(first, share.compute.origin[axis]);
      last = std::max(last, share.compute.end(axis));
    }
    share.memory = share.memory.along(axis, first, last - first);
    if (distribution.computesItsWindow) share.compute = share.memory;
  }
  return true;
}

}  // namespace

std::optional<std::vector<int64_t>> splitAxis(int64_t length, int64_t parts, int64_t alignment,
                                              bool uniform) {
  if (parts < 1 || length < parts) return std::nullopt;
  if (uniform) {
    const int64_t units = length / alignment;
    if (units < parts || length % alignment != 0) return std::nullopt;
    std::vector<int64_t> lengths(parts, units / parts * alignment);
    std::for_each_n(lengths.begin(), units % parts, [&](int64_t& longer) { longer += alignment; });
    return lengths;
  }
  const int64_t usual = roundUp(ceilDiv(length, parts), alignment);
  if (usual * (parts - 1) >= length) return std::nullopt;
  std::vector<int64_t> lengths(parts, usual);
  lengths.back() = length - usual * (parts - 1);
  return lengths;
}

std::optional<std::vector<Share>> distribute(const Dims& shape, const Distribution& distribution) {
  const Dims& alignment = distribution.alignment;
  if (distribution.clusters < 1 || (!alignment.empty() && alignment.size() != shape.size()))
    return std::nullopt;
  Box padded = Box::whole(shape);
  for (size_t axis = 0; axis < alignment.size(); ++axis)
    padded.shape[axis] = roundUp(shape[axis], alignment[axis]);
  if (distribution.mode == Mode::Duplicated)
    return std::vector<Share>(distribution.clusters, {padded, padded});

  if (shape.empty() || distribution.parts.size() != shape.size()) return std::nullopt;
  const auto axis = findSplitAxis(distribution.parts, distribution.clusters);
  const auto segments = axis ? findSegments(shape, *axis, distribution) : std::nullopt;
  if (!segments) return std::nullopt;
  std::vector<Share> shares;
  for (const Box& segment : *segments)
    shares.push_back({segment, distribution.mode == Mode::SegmentedGathered ? padded : segment});
  if (distribution.mode == Mode::Overlapped && !overlap(shares, shape, *axis, distribution))
    return std::nullopt;
  return shares;
}

std::optional<std::vector<Box>> cutIntoPieces(const Dims& shape, const Dims& counts, const Dims& alignment) {
  std::vector<Box> pieces = {Box::whole(shape)};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    // On every platform, an aligned axis is cut by the non-uniform rule.
    const int64_t unit = alignmentOf(alignment, axis);
    const auto lengths = splitAxis(shape[axis], counts[axis], unit, unit == 1);
    if (!lengths) return std::nullopt;
    for (const Box& piece : std::exchange(pieces, {})) {
      std::ranges::copy(boxesAlong(piece, axis, *lengths), std::back_inserter(pieces));
    }
  }
  return pieces;
}

}  // namespace zesim::sim

#include "sim/graph/plan/geometry/depth_to_space_search.h"

#include "sim/graph/plan/geometry/distribution.h"

namespace zesim::sim {
namespace {

// The DMA engine's limit.
constexpr int64_t kHighestShortcut = 256;

int64_t fewestPieces(int64_t length, int64_t longest, const CompilerProfile& compiler) {
  int64_t count = ceilDiv(length, longest);
  while (compiler.cutsOnlyEqualPieces && length % count != 0) ++count;
  return count;
}

}  // namespace

std::optional<size_t> DepthToSpaceSearch::splitAxis() const {
  if (input[kHeight] >= clusters) return kHeight;
  return input[kWidth] >= clusters ? std::optional(kWidth) : std::nullopt;
}

std::optional<Dims> DepthToSpaceSearch::counts() const {
  const CompilerProfile& compiler = *profile.release->tiling;
  const int64_t columnsThatFit = profile.device->tiling->budget / bytesOf({input[1]});
  if (columnsThatFit == 0) return std::nullopt;
  int64_t rows = fewestPieces(input[kHeight], std::max<int64_t>(rowsThatFit(), 1), compiler);
  const int64_t columns = fewestPieces(input[kWidth], columnsThatFit, compiler);
  const bool byHeight = splitAxis() == kHeight;
  const bool takesShortcut = byHeight && rows <= clusters && columns == 1 &&
                             input[kHeight] <= kHighestShortcut && blocks.blocksFirst &&
                             neighboursSplitHeight;
  if (takesShortcut) {
    rows = 1;
  } else if (byHeight && compiler.countsOnEveryCluster) {
    rows = ceilDiv(rows, clusters);
  }
  return Dims{1, 1, rows, columns};
}

std::optional<Dims> DepthToSpaceSearch::refusedPiece() const {
  const auto pieces = counts();
  if (!pieces || splitAxis() != kHeight) return std::nullopt;
  const Dims last = {1, input[1], input[kHeight] / (*pieces)[kHeight], input[kWidth] / (*pieces)[kWidth]};
  return last[kHeight] < clusters ? std::optional(last) : std::nullopt;
}

}  // namespace zesim::sim

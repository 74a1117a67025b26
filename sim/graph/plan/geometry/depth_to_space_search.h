#pragma once

#include <optional>

#include "sim/core/settings/profile.h"
#include "sim/core/tensor/dims.h"
#include "sim/graph/ops/depth_to_space.h"

namespace zesim::sim {

// The compiler's own piece search for DepthToSpace, which does not look at how a piece will be split
// over clusters. That is how a plan comes to be refused: openvinotoolkit/openvino#29029.
struct DepthToSpaceSearch {
  Profile profile;
  int clusters;
  Dims input;  // 1, C, H, W
  int64_t elementBytes;
  BlockLayout blocks;
  bool neighboursSplitHeight;

  // Of input and output together, all charged to one cluster.
  [[nodiscard]] int64_t bytesOf(const Dims& piece) const { return 2 * elementBytes * piece.product(); }
  [[nodiscard]] int64_t rowsThatFit() const {
    return profile.device->tiling->budget / bytesOf(input.with(2, 1));
  }
  // Height if there is a row for each cluster, else width, else nothing.
  [[nodiscard]] std::optional<size_t> splitAxis() const;

  // The number of pieces on each axis, or nothing if not even one pixel fits.
  [[nodiscard]] std::optional<Dims> counts() const;
  // The input of the last piece, if that has too few rows for the clusters.
  [[nodiscard]] std::optional<Dims> refusedPiece() const;
};

}  // namespace zesim::sim

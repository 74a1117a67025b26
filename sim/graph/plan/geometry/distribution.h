#pragma once

#include <optional>
#include <vector>

#include "sim/core/tensor/dims.h"

// How Intel's compiler spreads one tensor over clusters, and cuts it into pieces. docs/tiling.md has the
// rules.
namespace zesim::sim {

// The axes of an NCHW tensor.
inline constexpr size_t kChannels = 1;
inline constexpr size_t kHeight = 2;
inline constexpr size_t kWidth = 3;

// The lengths of `parts` consecutive parts of an axis, or nothing if one would be empty.
// Uniform parts differ by one unit of alignment at most. Otherwise the last takes what the others leave.
std::optional<std::vector<int64_t>> splitAxis(int64_t length, int64_t parts, int64_t alignment, bool uniform);

struct Distribution {
  enum class Mode {
    Duplicated,         // every cluster computes and holds all of it
    Segmented,          // each computes and holds its own part
    SegmentedGathered,  // each computes its part, and holds all (SEGMENTED with DUPLICATED or MULTICASTED)
    Overlapped,         // each holds the window that its part of the consumer's output needs
  };
  // The consumer of an overlapped tensor. Each pair is height, then width.
  struct Kernel {
    Dims size = {1, 1};
    Dims strides = {1, 1};
    Dims padsBefore = {0, 0};
    Dims padsAfter = {0, 0};
  };

  Mode mode;
  int clusters;
  Dims parts;      // on each axis. For the split modes one entry is `clusters`, and the others are 1
  Dims alignment;  // on each axis, or empty
  bool uniform = true;
  Kernel kernel{};
  bool computesItsWindow = false;  // the "equal memory and compute view" flag
  bool writtenByDpu = false;       // the window then widens to hold the cluster's own part
};

// What one cluster produces, and what it holds.
struct Share {
  Box compute;
  Box memory;
};

// One share for each cluster, or nothing if the distribution is illegal for this shape.
std::optional<std::vector<Share>> distribute(const Dims& shape, const Distribution& distribution);

// The boxes that cutting each axis into `counts` pieces gives, last axis fastest. `alignment` may be empty.
std::optional<std::vector<Box>> cutIntoPieces(const Dims& shape, const Dims& counts, const Dims& alignment);

}  // namespace zesim::sim

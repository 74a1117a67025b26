#pragma once

#include "tools/scenario/tensor.h"
#include "zesim/c4.h"

namespace zesim::scenario {

// The [c4] table: a seeded mix of prefill and decode calls of the GPU's C4 kernels, on a column slice.
struct C4Mix {
  // A relative tolerance. The results are below 2, so their absolute error stays under 1e-5.
  static constexpr double kTolerance = 3e-6;

  c4::Compressor::Options options;
  int64_t pitch;
  int64_t firstColumn = 0;
  int64_t calls = 20;
  int64_t mostTokens = 20;
  int64_t seed = 1;

  static C4Mix read(const Field& table);

  // Returns how the results differ from the reference, and in their bits from those of a contiguous copy.
  [[nodiscard]] std::vector<std::string> play(double tolerance = kTolerance) const;
};

}  // namespace zesim::scenario

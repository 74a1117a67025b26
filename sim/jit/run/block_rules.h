#pragma once

#include <optional>

#include "sim/jit/run/violations.h"

namespace zesim::sim::jit {

// The memory that a 2-D block access names, and the column at which it starts.
struct Surface {
  uint64_t base;
  int64_t width;
  int64_t height;
  int64_t pitch;
  int64_t column;
};

// The first rule of cl_intel_subgroup_2d_block_io that it breaks. `lanes` is how many its sub-group has.
std::optional<Violation> judgeBlock(const KernelDescription& kernel, uint32_t site, const Surface& surface,
                                    uint64_t lanes);

}  // namespace zesim::sim::jit

#include "sim/jit/run/block_rules.h"

namespace zesim::sim::jit {

std::optional<Violation> judgeBlock(const KernelDescription& kernel, uint32_t site, const Surface& surface,
                                    uint64_t lanes) {
  constexpr int64_t kLongest = 1 << 24;
  const Block& block = kernel.blocks[site];
  const auto& [base, width, height, pitch, column] = surface;
  const int64_t word = std::max(block.elementBytes, 4U);
  const int64_t wantedLanes = block.lanes != 0 ? block.lanes : kernel.subGroupSize;
  const auto past = static_cast<int64_t>(base % 64);
  const auto present = static_cast<int64_t>(lanes);
  const auto broken = [&](std::string_view text, int64_t value, int64_t limit = 0) {
    return Violation{
        .rule = Rule::BadBlockAccess, .source = block.source, .text = text, .numbers = {value, limit}};
  };
  if (present != wantedLanes)
    return broken("its sub-group has {} work-items, and needs {}", present, wantedLanes);
  if (past != 0) return broken("its base lies {} bytes past a multiple of 64", past);
  if (width < 64 || width > kLongest)
    return broken("its width of {} bytes is not between 64 and {}", width, kLongest);
  if (width % word != 0) return broken("its width of {} bytes is no multiple of {}", width, word);
  if (height < 1 || height > kLongest)
    return broken("its height of {} rows is not between 1 and {}", height, kLongest);
  if (pitch < width) return broken("its pitch of {} bytes is less than its width of {}", pitch, width);
  if (pitch % 16 != 0) return broken("its pitch of {} bytes is no multiple of 16", pitch);
  if (column * block.elementBytes % word != 0)
    return broken("it starts at column {}, which is no multiple of {}", column, word / block.elementBytes);
  return std::nullopt;
}

}  // namespace zesim::sim::jit

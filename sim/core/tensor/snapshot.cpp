#include "sim/core/tensor/snapshot.h"

#include <cstring>

namespace zesim::sim {

void Snapshot::save(ByteRange range) {
  pieces_.try_emplace(pieces_.end(), range.begin, range.data(), range.data() + range.size());
}

std::optional<uintptr_t> Snapshot::firstChange() const {
  for (const auto& [begin, saved] : pieces_) {
    const std::byte* now = ByteRange{begin, begin}.data();
    if (std::memcmp(saved.data(), now, saved.size()) == 0) continue;
    const auto* changed = std::mismatch(saved.begin(), saved.end(), now).second;
    // The program may have changed it back meanwhile.
    return begin + std::min<size_t>(changed - now, saved.size() - 1);
  }
  return std::nullopt;
}

bool Snapshot::isUnchanged(ByteRange range) const {
  while (range.begin < range.end) {
    auto piece = pieces_.upper_bound(range.begin);
    if (piece == pieces_.begin()) return false;
    const auto& [begin, saved] = *--piece;
    const size_t offset = range.begin - begin;
    if (offset >= saved.size()) return false;
    const size_t bytes = std::min(range.size(), saved.size() - offset);
    if (std::memcmp(&saved[offset], range.data(), bytes) != 0) return false;
    range.begin += bytes;
  }
  return true;
}

}  // namespace zesim::sim

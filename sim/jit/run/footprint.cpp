#include "sim/jit/run/footprint.h"

#include <bit>
#include <utility>

namespace zesim::sim::jit {

Footprint::Bits& Footprint::Marks::findBits(uint64_t key) {
  const auto [entry, isNew] = pages_.try_emplace(key);
  const bool isPlainWrite = (key >> kKindShift) % 4 == 1;
  if (isNew && isPlainWrite && footprint_.keeps_ == Keeps::Overwritten) {
    // Every thread comes here before its first write to a page, so the first sees the page untouched.
    const uint64_t page = pageOf(key);
    const std::scoped_lock lock(footprint_.mutex_);
    if (!footprint_.overwritten_.startsAt(page)) footprint_.overwritten_.save({page, page + kPageSize});
  }
  return entry->second;
}

void Footprint::Marks::handIn() {
  const std::scoped_lock lock(footprint_.mutex_);
  for (const auto& [key, bits] : pages_) {
    Bits& all = footprint_.pages_[key];
    std::ranges::transform(all, bits, all.begin(), std::bit_or());
  }
}

std::vector<Footprint::Part> Footprint::parts() const {
  std::vector<Part> parts;
  uint64_t lastKind = UINT64_MAX;
  for (const auto& [key, bits] : pages_) {
    const uint64_t kind = key >> kKindShift;
    if (std::exchange(lastKind, kind) != kind)
      parts.push_back({static_cast<uint32_t>(kind >> 5U), static_cast<Element>(kind >> 2U & 7U),
                       (kind & 2U) != 0, (kind & 1U) != 0});
    uint64_t start = pageOf(key);
    for (const uint64_t word : bits) {
      for (int bit = 0; bit < 64 && word >> bit != 0;) {
        bit += std::countr_zero(word >> bit);
        const int length = std::countr_one(word >> bit);
        parts.back().bytes.append({start + bit, start + bit + length});
        bit += length;
      }
      start += 64;
    }
  }
  return parts;
}

}  // namespace zesim::sim::jit

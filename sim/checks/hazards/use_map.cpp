#include "sim/checks/hazards/use_map.h"

namespace zesim::sim {

UseMap::Stretches::iterator UseMap::splitAt(uintptr_t address) {
  const auto after = stretches_.lower_bound(address);
  if (after == stretches_.begin() || std::prev(after)->second.end <= address) return after;
  Stretch& before = std::prev(after)->second;
  const auto added = stretches_.emplace_hint(after, address, before);
  before.end = address;
  return added;
}

void UseMap::add(ByteRange range, const SharedUse& use, const std::function<bool(const Use&)>& isReplaced) {
  splitAt(range.end);
  for (auto entry = splitAt(range.begin); range.begin < range.end; ++entry) {
    if (entry == stretches_.end() || entry->first > range.begin) {
      const uintptr_t end = entry == stretches_.end() ? range.end : std::min(range.end, entry->first);
      entry = stretches_.emplace_hint(entry, range.begin, Stretch{end});
    }
    Uses& uses = entry->second.uses;
    while (!uses.empty() && isReplaced(*uses.back())) uses.pop_back();
    uses.push_back(use);
    ++added_;
    range.begin = entry->second.end;
    // Joined again, or a buffer that was once written in many pieces would stay in pieces.
    if (entry == stretches_.begin()) continue;
    if (Stretch& before = std::prev(entry)->second; before.end == entry->first && before.uses == uses) {
      before.end = entry->second.end;
      entry = std::prev(stretches_.erase(entry));
    }
  }
}

void UseMap::sweep(const Clock& horizon) {
  constexpr size_t kWorthSweeping = 64;
  if (added_ < kept_ + kWorthSweeping) return;
  added_ = kept_ = 0;
  forEach({0, UINTPTR_MAX}, [&](ByteRange /*bytes*/, Uses& uses, bool /*isWhole*/) {
    std::erase_if(uses, [&](const SharedUse& use) { return horizon.covers(use->party->moment.stamp); });
    kept_ += uses.size();
  });
}

}  // namespace zesim::sim

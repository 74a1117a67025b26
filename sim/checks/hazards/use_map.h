#pragma once

#include <functional>
#include <map>

#include "sim/checks/hazards/use.h"

namespace zesim::sim {

// For each byte, the uses that a later command may yet race with, oldest first.
class UseMap {
 public:
  using Uses = std::vector<SharedUse>;

  // Calls visit(bytes, uses, isWhole) for each stretch of the range that has the same uses. If it is whole,
  // no other byte has that list.
  template <typename Visit>
  void forEach(ByteRange range, Visit visit) {
    auto entry = stretches_.upper_bound(range.begin);
    if (entry != stretches_.begin() && std::prev(entry)->second.end > range.begin) --entry;
    while (entry != stretches_.end() && entry->first < range.end) {
      auto& [begin, stretch] = *entry;
      const ByteRange both{std::max(begin, range.begin), std::min(stretch.end, range.end)};
      visit(both, stretch.uses, both == ByteRange{begin, stretch.end});
      entry = stretch.uses.empty() ? stretches_.erase(entry) : std::next(entry);
    }
  }

  // The use takes the place of those at the end of each list that `isReplaced`.
  void add(ByteRange range, const SharedUse& use, const std::function<bool(const Use&)>& isReplaced);
  // Forgets the uses that `horizon` covers, whenever the map has doubled.
  void sweep(const Clock& horizon);

 private:
  struct Stretch {
    uintptr_t end;
    Uses uses;
  };
  using Stretches = std::map<uintptr_t, Stretch>;
  // Returns the first stretch from the address on.
  Stretches::iterator splitAt(uintptr_t address);

  Stretches stretches_;
  size_t added_ = 0;  // since the last sweep
  size_t kept_ = 0;   // by it
};

}  // namespace zesim::sim

#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <vector>

namespace zesim::sim {

// When an allocation was resident, in terms of Step::placement. The past is kept, since a command is judged
// only after it has run.
class Residency {
 public:
  void set(bool isResident, uint64_t from) {
    const std::scoped_lock lock(mutex_);
    if (isResident == (changes_.size() % 2 == 1)) return;
    if (!changes_.empty() && changes_.back() >= from) return changes_.pop_back();
    changes_.push_back(from);
  }

  [[nodiscard]] bool holdsAt(uint64_t placement) const {
    const std::scoped_lock lock(mutex_);
    return (std::ranges::upper_bound(changes_, placement) - changes_.begin()) % 2 == 1;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<uint64_t> changes_;  // rising. The first makes it resident
};

}  // namespace zesim::sim

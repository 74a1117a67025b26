#pragma once

#include <mutex>
#include <set>

#include "sim/driver/calls/entry.h"

namespace zesim::sim {

// The numbered places of a pool. An index must be inside it, and free (rules E2 and P3).
class Slots {
 public:
  Slots(uint32_t count, ze_result_t whenTaken) : count_(count), whenTaken_(whenTaken) {}

  void take(uint32_t index) {
    refuseUnless(index < count_, ZE_RESULT_ERROR_INVALID_ARGUMENT, "Index {} lies outside a pool of {}.",
                 index, count_);
    const std::scoped_lock lock(mutex_);
    refuseUnless(taken_.insert(index).second, whenTaken_, "Index {} of the pool is in use.", index);
  }
  void giveBack(uint32_t index) {
    const std::scoped_lock lock(mutex_);
    taken_.erase(index);
  }
  [[nodiscard]] bool anyTaken() const {
    const std::scoped_lock lock(mutex_);
    return !taken_.empty();
  }

 private:
  uint32_t count_;
  ze_result_t whenTaken_;
  mutable std::mutex mutex_;
  std::set<uint32_t> taken_;
};

}  // namespace zesim::sim

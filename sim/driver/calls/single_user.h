#pragma once

#include <mutex>

#include "sim/checks/calls.h"
#include "sim/driver/calls/entry.h"

namespace zesim::sim {

// Guards an object that Intel's driver leaves without a lock (rule T3). A program that races is kept from
// crashing in zesim, and is told.
class SingleUserMutex {
 public:
  explicit SingleUserMutex(std::string_view kind) : kind_(kind) {}

  // For calls that only read, which threads may make together.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> toRead() const { return std::unique_lock(mutex_); }

  [[nodiscard]] std::unique_lock<std::recursive_mutex> toChange() const {
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock) return lock;
    reportSimultaneousUse(currentCall, kind_);
    return toRead();
  }

 private:
  std::string_view kind_;
  mutable std::recursive_mutex mutex_;
};

}  // namespace zesim::sim

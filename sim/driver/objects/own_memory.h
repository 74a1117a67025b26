#pragma once

#include <chrono>
#include <memory>

#include "sim/core/system/fork_safe_mutex.h"

namespace zesim::sim {

// An account of what Intel's NPU driver would allocate for itself in one context (rules G20 and D15).
class OwnMemory : public std::enable_shared_from_this<OwnMemory> {
 public:
  // Counted for as long as the result lives.
  [[nodiscard]] std::shared_ptr<const void> hold(size_t bytes);

  // A job has run with that much scratch memory. It is kept for the next, until the context is idle.
  void useScratch(size_t bytes);
  void releaseScratch();
  void setIdleRelease(bool isOn);
  void setIdleTime(std::chrono::milliseconds time);

  [[nodiscard]] size_t bytes();

 private:
  void releaseIfIdle(std::chrono::steady_clock::time_point now);

  ForkSafeMutex mutex_;
  size_t held_ = 0;
  size_t scratch_ = 0;
  std::chrono::steady_clock::time_point lastUse_;
  bool releasesWhenIdle_ = true;
  std::chrono::milliseconds idleTime_ = std::chrono::seconds(30);
};

}  // namespace zesim::sim

#include "sim/driver/objects/own_memory.h"

#include <algorithm>
#include <mutex>

namespace zesim::sim {

std::shared_ptr<const void> OwnMemory::hold(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  held_ += bytes;
  return {this, [bytes, self = shared_from_this()](const void* /*this*/) {
            const std::scoped_lock held(self->mutex_);
            self->held_ -= bytes;
          }};
}

void OwnMemory::useScratch(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  releaseIfIdle(now);
  scratch_ = std::max(scratch_, bytes);
  lastUse_ = now;
}

void OwnMemory::releaseScratch() {
  const std::scoped_lock lock(mutex_);
  scratch_ = 0;
}

void OwnMemory::setIdleRelease(bool isOn) {
  const std::scoped_lock lock(mutex_);
  releaseIfIdle(std::chrono::steady_clock::now());
  releasesWhenIdle_ = isOn;
}

void OwnMemory::setIdleTime(std::chrono::milliseconds time) {
  const std::scoped_lock lock(mutex_);
  releaseIfIdle(std::chrono::steady_clock::now());
  idleTime_ = time;
}

size_t OwnMemory::bytes() {
  const std::scoped_lock lock(mutex_);
  releaseIfIdle(std::chrono::steady_clock::now());
  return held_ + scratch_;
}

// Worked out when someone looks, which saves a timer thread.
void OwnMemory::releaseIfIdle(std::chrono::steady_clock::time_point now) {
  if (releasesWhenIdle_ && std::chrono::floor<std::chrono::milliseconds>(now - lastUse_) >= idleTime_)
    scratch_ = 0;
}

}  // namespace zesim::sim

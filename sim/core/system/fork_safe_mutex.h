#pragma once

#include <atomic>

namespace zesim::sim {

// A mutex that a forked child finds unlocked, whichever of its parent's threads held it. It is for what a
// running job holds, since fork() does not wait for jobs.
class ForkSafeMutex {
 public:
  void lock();
  void unlock();

 private:
  // The generation of the process that holds it, or 0.
  std::atomic<int> holder_ = 0;
};

}  // namespace zesim::sim

#include "sim/core/system/fork_safe_mutex.h"

#include <pthread.h>

namespace zesim::sim {
namespace {

int generation() {
  static int number = 1;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++number; });
  return number;
}

}  // namespace

void ForkSafeMutex::lock() {
  const int own = generation();
  while (holder_.exchange(own) == own) holder_.wait(own);
}

void ForkSafeMutex::unlock() {
  holder_ = 0;
  holder_.notify_one();
}

}  // namespace zesim::sim

#include "sim/core/system/process_mutex.h"

#include <pthread.h>

#include <array>

namespace zesim::sim {

std::mutex& processMutex(Shared state) {
  static std::array<std::mutex, static_cast<size_t>(Shared::Findings) + 1> mutexes;
  constexpr auto lockAll = [] {
    for (std::mutex& mutex : mutexes) mutex.lock();
  };
  constexpr auto unlockAll = [] {
    for (std::mutex& mutex : mutexes) mutex.unlock();
  };
  [[maybe_unused]] static const int registered = pthread_atfork(lockAll, unlockAll, unlockAll);
  return mutexes[static_cast<size_t>(state)];
}

}  // namespace zesim::sim

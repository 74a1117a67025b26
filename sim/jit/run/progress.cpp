#include "sim/jit/run/progress.h"

#include <algorithm>
#include <functional>

namespace zesim::sim::jit {

void Progress::finish(size_t task) {
  const std::scoped_lock lock(mutex_);
  isDone_[task] = true;
  finished_.notify_all();
}

bool Progress::waitForThoseBefore(size_t task) {
  const auto areDone = [&] {
    return std::all_of(isDone_.begin(), isDone_.begin() + static_cast<ptrdiff_t>(task), std::identity());
  };
  std::unique_lock lock(mutex_);
  if (areDone()) return false;
  finished_.wait(lock, areDone);
  return true;
}

void Progress::stopAfter(size_t task) {
  const std::scoped_lock lock(mutex_);
  last_ = std::min<size_t>(last_, task);
}

}  // namespace zesim::sim::jit

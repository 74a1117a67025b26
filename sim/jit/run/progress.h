#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace zesim::sim::jit {

// How far a launch has come. Its groups are cut into tasks, which start in order. So a group that waits for
// an earlier one is never kept waiting by the threads, and a launch stops at the same group on any number.
class Progress {
 public:
  explicit Progress(size_t tasks) : isDone_(tasks), last_(tasks - 1) {}

  size_t start() { return next_++; }
  void finish(size_t task);
  // Returns false if they were all done already.
  bool waitForThoseBefore(size_t task);
  void stopAfter(size_t task);
  [[nodiscard]] bool isWanted(size_t task) const { return task <= last_; }

 private:
  std::mutex mutex_;
  std::condition_variable finished_;
  std::vector<bool> isDone_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> last_;
};

}  // namespace zesim::sim::jit

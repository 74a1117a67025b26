#pragma once

#include <atomic>
#include <memory>

namespace zesim::sim {

// A limit on memory: what `--memory` allows a process, or what a device has.
class Budget {
 public:
  explicit Budget(size_t bytes) : limit_(bytes) {}

  // A share, held for as long as the result lives. Null if too little is left.
  std::shared_ptr<const void> take(size_t bytes) {
    size_t used = used_;
    do {
      if (bytes > limit_ - used) return nullptr;
    } while (!used_.compare_exchange_weak(used, used + bytes));
    return {this, [bytes](Budget* budget) { budget->used_ -= bytes; }};
  }

  [[nodiscard]] size_t used() const { return used_; }

 private:
  size_t limit_;
  std::atomic<size_t> used_ = 0;
};

}  // namespace zesim::sim

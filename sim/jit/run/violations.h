#pragma once

#include <map>

#include "sim/core/findings/journal.h"
#include "sim/jit/run/launch.h"

namespace zesim::sim::jit {

struct Violation {
  Rule rule;
  uint32_t origin = kLostOrigin;
  Triple item{};      // its global id
  uint32_t site = 0;  // an access, or a collective
  // Of an access: where the origin's memory starts, and what it touched.
  uint64_t start = 0;
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t freedBytes = 0;  // the size of the allocation, if that has been freed
  const MemoryHistory* history = nullptr;
  // Of a barrier.
  uint64_t arrived = 0;
  uint64_t expected = 0;
  std::string_view source;  // of a loop, a block or an assert
  // Of a block: a format for these numbers. Of an assert: its condition, and its line.
  std::string_view text;
  std::array<int64_t, 2> numbers{};
  uint64_t count = 1;
};

// "Kernel 'sum', work-item (1, 0, 0)".
std::string titleOfItem(const KernelOutline& kernel, const Triple& item);
// ", at file.cl:12", or nothing.
std::string at(std::string_view source);

// For each rule and origin, how often it was broken, and the first time by the lowest work-item.
// That is the same however the groups were spread over threads.
class Violations {
 public:
  void add(const Violation& violation);
  void addExplained(std::vector<Finding> findings) { explained_ = std::move(findings); }
  void merge(const Violations& other);
  [[nodiscard]] bool empty() const { return lowest_.empty() && explained_.empty(); }
  [[nodiscard]] bool has(Rule rule) const {
    const auto next = lowest_.lower_bound({rule, 0});
    return next != lowest_.end() && next->first.first == rule;
  }
  void report(const Launch& launch) const;

 private:
  std::map<std::pair<Rule, uint32_t>, Violation> lowest_;
  std::vector<Finding> explained_;
};

}  // namespace zesim::sim::jit

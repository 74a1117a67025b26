#include "sim/npu/graphs/precision_list.h"

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "sim/core/findings/findings.h"
#include "sim/core/system/fork_safe_mutex.h"
#include "sim/core/text/text.h"
#include "sim/graph/plan/passes/fuse.h"

namespace zesim::sim {
namespace {

using Names = std::vector<std::string>;

// Of the graphs that are alive with one list.
struct Tally {
  size_t graphs = 0;
  std::set<std::string> unmatched;  // in all of them

  void settle() {
    for (const std::string& name : std::exchange(unmatched, {})) {
      report(Rule::HigherPrecisionUnused,
             "compute-layers-with-higher-precision names '{}', but the model has no such layer.", name);
    }
  }
};

ForkSafeMutex talliesMutex;

// Never destroyed, since graphs may be destroyed by exit handlers.
std::map<Names, Tally>& tallies() {
  static auto& all = *new std::map<Names, Tally>;
  return all;
}

[[gnu::destructor]] void settleAtExit() {
  const std::scoped_lock lock(talliesMutex);
  for (auto& [list, tally] : tallies()) tally.settle();
}

}  // namespace

std::shared_ptr<const void> watchPrecisionList(const Names& list, const Plan& plan) {
  // OpenVINO gives these to every language model, whatever it holds.
  const std::set<std::string_view> usual = {"Sqrt", "Power", "ReduceMean", kAddOfEpsilon};
  const bool hasUsual =
      std::ranges::all_of(usual, [&](std::string_view name) { return std::ranges::count(list, name) > 0; });
  std::set<std::string> unmatched;
  for (const std::string& name : plan.unmatchedNames) {
    if (!isDeviceOp(name) && name != kAddOfEpsilon) {
      const std::string_view nearest = nearestName(name, deviceOpTypes());
      report(Rule::HigherPrecisionUnused,
             "compute-layers-with-higher-precision names '{}', which zesim matches to no layer. The list "
             "takes types of ops, such as {}, not names of layers.",
             name, equalIgnoringCase(name, nearest) ? nearest : "Power");
    } else if (!hasUsual || !usual.contains(name)) {
      unmatched.insert(name);
    }
  }
  if (list.empty()) return nullptr;
  const std::scoped_lock lock(talliesMutex);
  const auto entry = tallies().try_emplace(list, Tally{0, unmatched}).first;
  ++entry->second.graphs;
  std::erase_if(entry->second.unmatched, [&](const std::string& name) { return !unmatched.contains(name); });
  return {&entry->second, [entry](const void* /*tally*/) {
            const std::scoped_lock inner(talliesMutex);
            if (--entry->second.graphs > 0) return;
            entry->second.settle();
            tallies().erase(entry);
          }};
}

}  // namespace zesim::sim

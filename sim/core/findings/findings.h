#pragma once

#include <fmt/format.h>

#include <string>

#include "sim/core/findings/journal.h"

namespace zesim::sim {

// Records a finding of this process: in the journal under `zesim run`; otherwise errors and
// warnings go to standard error. Repeats are counted, not written again.
void reportMessage(Rule rule, const std::string& message);

template <typename... Args>
void report(Rule rule, fmt::format_string<Args...> format, Args&&... args) {
  reportMessage(rule, fmt::format(format, std::forward<Args>(args)...));
}

void count(Stat stat, uint64_t amount = 1);
// See Journal::noteUse.
void noteUse(std::string_view name);

}  // namespace zesim::sim

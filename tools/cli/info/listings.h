#pragma once

#include <string>

// What `zesim devices` and `zesim rules` print, from the tables that the drivers obey.
namespace zesim::cli {

std::string describeDevices();

// All rules if `id` is empty. Throws sim::Error for an unknown one.
std::string describeRules(std::string_view id);
// The table in docs/findings.md.
std::string rulesAsMarkdown();
// Every op that some device takes, and what zesim does with each version.
std::string opsAsMarkdown();

}  // namespace zesim::cli

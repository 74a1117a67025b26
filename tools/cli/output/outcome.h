#pragma once

#include <string>
#include <vector>

namespace zesim::cli {

enum class Verdict { Passed, Failed, Skipped };
std::string_view nameOf(Verdict verdict);

// How one test, or one case of a scenario, ended.
struct Outcome {
  std::string name;
  Verdict verdict;
  std::string detail;
};
using Outcomes = std::vector<Outcome>;

// On standard output, at once.
void print(const Outcome& outcome);
// Prints the totals, and returns the exit status. A run in which nothing passed has shown nothing, and fails.
int summarize(const Outcomes& outcomes);

std::string toJunit(const std::string& suite, const Outcomes& outcomes);

}  // namespace zesim::cli

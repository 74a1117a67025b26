// The driver rules of docs/fidelity.md, against the tests and the code that cite them.
#include <gtest/gtest.h>

#include <regex>
#include <set>

#include "tests/unit/source_tree.h"

namespace zesim::sim {
namespace {

TEST(Docs, GiveEachDriverRuleATestOrAReason) {
  std::string tests;
  for (const auto& file : filesUnder({"tests/contract", "tests/driver"})) tests += textOf(file);
  const std::string page = textOf("docs/fidelity.md");
  const size_t limits = page.find("## Limits");
  const std::string untested = page.substr(limits, page.find("\n## ", limits) - limits);
  // These say what a loader does, not a driver. The whole suite runs under real loaders.
  const std::set<std::string> ofLoaders = {"K1",  "K2",  "K3",  "K5",  "K6",  "K7",  "K8",
                                           "K12", "K13", "K15", "K16", "K17", "K18", "D12"};
  const std::regex row(R"(\n\| ([A-Z][0-9]+) \|)");
  std::set<std::string> ids;
  for (std::sregex_iterator match(page.begin(), page.end(), row), end; match != end; ++match)
    ids.insert(match->str(1));
  // So that a change to the tables' form, or a row that is lost, does not pass unseen.
  EXPECT_GE(ids.size(), 196U);
  for (const std::string& id : ids) {
    const auto names = [&](const char* before) { return tests.find(before + id + '_') != std::string::npos; };
    EXPECT_TRUE(names(" ") || names("_") || ofLoaders.contains(id) ||
                untested.find("| " + id + " |") != std::string::npos)
        << id;
  }
}

TEST(Docs, StateEveryDriverRuleThatTheCodeCites) {
  const std::string page = textOf("docs/fidelity.md");
  const std::regex citation(R"([Rr]ules? ((?:[A-Z][0-9]+(?:, | and | to )?)+))");
  const std::regex id("[A-Z][0-9]+");
  for (const auto& file : filesUnder({"sim", "runtime", "include"})) {
    const std::string code = textOf(file);
    for (std::sregex_iterator match(code.begin(), code.end(), citation), end; match != end; ++match) {
      for (std::sregex_iterator rule((*match)[1].first, (*match)[1].second, id); rule != end; ++rule) {
        EXPECT_NE(page.find("| " + rule->str() + " |"), std::string::npos) << rule->str() << " in " << file;
      }
    }
  }
}

}  // namespace
}  // namespace zesim::sim

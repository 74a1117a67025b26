// The manual lists what the code's tables hold.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <regex>

#include "sim/core/rules.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

const std::filesystem::path kRoot = ZESIM_SOURCE_DIR;

std::string textOf(const std::filesystem::path& path) {
  std::ifstream file(kRoot / path);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Docs, ListEveryFindingAsTheTableHasIt) {
  const std::string page = textOf("docs/findings.md");
  for (const RuleInfo& rule : allRules()) {
    const auto row = fmt::format("| `{}` | {} | {} | {} |", rule.id, nameOf(rule.severity),
                                 nameOf(rule.cause), rule.meaning);
    EXPECT_NE(page.find(row), std::string::npos) << row;
  }
}

TEST(Docs, ListEveryComputedOp) {
  const std::string page = textOf("docs/models.md");
  for (const LayerLabel& op : computedOps())
    EXPECT_NE(page.find('`' + opName(op) + '`'), std::string::npos) << opName(op);
}

TEST(Docs, StateEveryDriverRuleThatTheCodeCites) {
  const std::string page = textOf("docs/fidelity.md");
  const std::regex citation(R"([Rr]ules? ((?:[A-Z][0-9]+(?:, | and | to )?)+))");
  const std::regex id("[A-Z][0-9]+");
  for (const auto& file : std::filesystem::recursive_directory_iterator(kRoot / "sim")) {
    if (!file.is_regular_file()) continue;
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

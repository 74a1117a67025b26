// The manual lists what the code's tables hold.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <set>

namespace zesim::sim {
namespace {

const std::filesystem::path kRoot = ZESIM_SOURCE_DIR;

std::string textOf(const std::filesystem::path& path) {
  std::ifstream file(kRoot / path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::filesystem::path> filesUnder(std::initializer_list<const char*> folders) {
  std::vector<std::filesystem::path> files;
  for (const char* folder : folders) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(kRoot / folder)) {
      if (file.is_regular_file()) files.push_back(file);
    }
  }
  return files;
}

TEST(Layers, TheRuntimeIncludesNothingOfTheSimulator) {
  for (const auto& file : filesUnder({"runtime", "include"}))
    EXPECT_FALSE(std::regex_search(textOf(file), std::regex(R"(#include .*\bsim/)"))) << file;
}

TEST(Layers, ChecksKnowNoBackEndAndNoEntryPoint) {
  const std::regex below(R"(#include "sim/(graph|jit|driver|npu|gpu|process|schedule/backend))");
  for (const auto& file : filesUnder({"sim/checks", "sim/commands"}))
    EXPECT_FALSE(std::regex_search(textOf(file), below)) << file;
}

TEST(Layers, BackEndsKnowNoCheck) {
  std::vector<std::filesystem::path> files = filesUnder({"sim/graph", "sim/jit", "sim/schedule"});
  files.insert(files.end(), {"sim/driver/objects/simulator.cpp", "sim/npu/graphs/graph_simulator.cpp",
                             "sim/gpu/kernels/kernel_simulator.cpp"});
  for (const auto& file : files) {
    EXPECT_THAT(textOf(file), ::testing::Not(::testing::HasSubstr("sim/checks/"))) << file;
    EXPECT_TRUE(std::filesystem::exists(kRoot / file)) << file;
  }
}

TEST(Docs, GiveEachDriverRuleATestOrAReason) {
  std::string tests;
  for (const auto& file : filesUnder({"tests/contract", "tests/driver"})) tests += textOf(file);
  const std::string page = textOf("docs/fidelity.md");
  const size_t limits = page.find("## Limits");
  const std::string untested = page.substr(limits, page.find("\n## ", limits) - limits);
  // These say what a loader does, not a driver. The whole suite runs under real loaders.
  const std::set<std::string> ofLoaders = {"K1",  "K2",  "K3",  "K5",  "K6",  "K7",  "K8",
                                           "K12", "K13", "K15", "K16", "K17", "K18", "D12"};
  for (const auto& [area, count] :
       {std::pair{'D', 15}, {'M', 13}, {'Q', 9}, {'L', 13}, {'F', 3},  {'E', 4}, {'T', 8},
        {'G', 20},          {'C', 4},  {'P', 6}, {'N', 7},  {'A', 10}, {'V', 7}, {'S', 13},
        {'X', 5},           {'U', 9},  {'R', 7}, {'W', 9},  {'Z', 3},  {'K', 18}}) {
    for (int number = 1; number <= count; ++number) {
      const std::string id = area + std::to_string(number);
      const auto names = [&](const char* before) {
        return tests.find(before + id + '_') != std::string::npos;
      };
      EXPECT_TRUE(names(" ") || names("_") || ofLoaders.contains(id) ||
                  untested.find("| " + id + " |") != std::string::npos)
          << id;
    }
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

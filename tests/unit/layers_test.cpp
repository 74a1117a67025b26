// Which folders may include which, as docs/architecture.md has it.
#include <gmock/gmock.h>

#include <regex>

#include "tests/unit/source_tree.h"

namespace zesim::sim {
namespace {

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

}  // namespace
}  // namespace zesim::sim

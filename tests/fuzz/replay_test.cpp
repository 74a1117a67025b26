#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "sim/core/system/files.h"
#include "tests/fuzz/parsers.h"

namespace zesim::fuzz {
namespace {

// A file whose name starts with "bad" has to be refused, and any other accepted.
TEST(Corpus, EachParserJudgesItsFilesAndSurvivesMutationsOfThem) {
  for (const auto& [name, parse] : parsers()) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(ZESIM_CORPUS) / name)) {
      SCOPED_TRACE(file.path());
      const std::string input = sim::readFile(file);
      EXPECT_EQ(parse(input), !file.path().filename().string().starts_with("bad"));
      std::mt19937 random(input.size());
      for (int round = 0; round < 50; ++round) {
        std::string changed = input;
        changed[random() % input.size()] = input[random() % input.size()];
        EXPECT_NO_THROW(parse(changed)) << "round " << round;
      }
    }
  }
}

}  // namespace
}  // namespace zesim::fuzz

#include "sim/core/findings/journal.h"

#include <gtest/gtest.h>

#include <fstream>

namespace zesim::sim {
namespace {

class JournalTest : public ::testing::Test {
 protected:
  ~JournalTest() override { std::filesystem::remove_all(folder); }

  std::string folder = [] {
    std::string pattern = ::testing::TempDir() + "journal-XXXXXX";
    return std::string(mkdtemp(pattern.data()));
  }();
  Journal journal = Journal::create(folder);
};

TEST_F(JournalTest, RepeatsAreCountedEvenWhenTheCountersRunOut) {
  Journal writer = Journal::open(folder);
  uint64_t written = 0;
  for (; const auto counter = writer.record({Rule::HalfRange, "same", 1, 7}); written += 2)
    writer.repeat(*counter);
  const std::vector<Finding> findings = journal.findings();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].count, written + 1);
}

TEST_F(JournalTest, ALineCutShortDoesNotHideTheNext) {
  std::ofstream(folder + "/findings.jsonl") << "\n{\"rule\": \"fp16-ra";
  journal.record({Rule::StaleHandle, "two\nlines, and \xff is no UTF-8", 1, 7});
  ASSERT_EQ(journal.findings().size(), 1);
  EXPECT_EQ(journal.findings()[0].message, "two\nlines, and \uFFFD is no UTF-8");
}

TEST_F(JournalTest, AFindingThatCannotBeWrittenIsCounted) {
  std::filesystem::create_symlink("/dev/full", folder + "/findings.jsonl");
  EXPECT_THROW(journal.record({Rule::StaleHandle, "lost"}), std::system_error);
  EXPECT_EQ(journal.lost(), 1);
}

TEST(Finding, ANameCannotSteerTheTerminal) {
  EXPECT_EQ(describe({Rule::HalfRange, "\x1b[2J", 2}, Severity::Warning),
            R"(zesim: warning: \x1b[2J [fp16-range, 2 times])");
}

}  // namespace
}  // namespace zesim::sim

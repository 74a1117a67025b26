#include "sim/core/findings/journal.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "sim/core/system/files.h"

namespace zesim::sim {
namespace {

class JournalTest : public ::testing::Test {
 protected:
  TemporaryFolder temporary;
  std::string folder = temporary.path();
  Journal journal = Journal::create(folder);
};

constexpr size_t kManyFindings = 20000;

TEST_F(JournalTest, RepeatsTakeNoRoomHoweverManyFindingsThereAre) {
  Journal writer = Journal::open(folder);
  std::vector<size_t> counters;
  for (size_t i = 0; i < kManyFindings; ++i)
    counters.push_back(writer.record({Rule::HalfRange, std::to_string(i), 1, 7}).value());
  const auto bytes = [&] {
    return std::filesystem::file_size(folder + "/findings.jsonl") +
           std::filesystem::file_size(folder + "/counters");
  };
  const auto before = bytes();
  EXPECT_LT(before, 200 * kManyFindings);
  for (size_t i = 0; i < kManyFindings; ++i) {
    for (size_t times = i % 5; times > 0; --times) writer.repeat(counters[i]);
  }
  EXPECT_EQ(bytes(), before);
  const std::vector<Finding> findings = journal.findings();
  ASSERT_EQ(findings.size(), kManyFindings);
  for (size_t i = 0; i < kManyFindings; ++i) ASSERT_EQ(findings[i].count, 1 + i % 5) << i;
}

TEST_F(JournalTest, AnOuterJournalKeepsEveryCount) {
  std::filesystem::create_directory(folder + "/inner");
  Journal inner = Journal::create(folder + "/inner");
  for (size_t i = 0; i < kManyFindings; ++i)
    inner.repeat(inner.record({Rule::HalfRange, std::to_string(i), 1, 7}).value());
  journal.absorbInner();
  EXPECT_EQ(std::ranges::count(journal.findings(), 2U, &Finding::count), kManyFindings);
}

TEST_F(JournalTest, RepeatsAreCountedEvenWhenTheCountersCannotGrow) {
  std::filesystem::remove(folder + "/counters");
  uint64_t written = 0;
  for (; const auto counter = journal.record({Rule::HalfRange, "same", 1, 7}); written += 2)
    journal.repeat(*counter);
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

#include "tests/contract/contract.h"

#include <fmt/format.h>

#include "zesim/abi/results.h"

namespace zesim::test {

void must(ze_result_t result) {
  if (result != ZE_RESULT_SUCCESS)
    throw std::runtime_error(fmt::format("A call gave {}.", abi::resultName(result)));
}

Contract::Contract() {
  if (!isSimulated()) return;
  const char* folder = std::getenv(sim::kJournalVariable);
  if (folder == nullptr) throw std::runtime_error("Start these tests with `zesim run --fail-on never --`.");
  journal_ = sim::Journal::open(folder);
  seen_ = journal_->findings();
  for (size_t i = 0; i < startTotals_.size(); ++i)
    startTotals_[i] = journal_->total(static_cast<sim::Stat>(i));
}

Contract::~Contract() {
  // Many tests enable strides and then stay dense. misuse_test.cpp looks at that warning by itself.
  EXPECT_THAT(findings(), ::testing::Each(HasSubstr("strides-never-bound")))
      << "The test did not expect these.";
}

std::vector<std::string> Contract::findings() {
  if (!journal_) return {};
  const std::vector<sim::Finding> before = std::exchange(seen_, journal_->findings());
  std::vector<std::string> fresh;
  for (size_t i = 0; i < seen_.size(); ++i) {
    const sim::RuleInfo& rule = infoOf(seen_[i].rule);
    if (rule.severity != sim::Severity::Note && (i >= before.size() || seen_[i].count > before[i].count)) {
      fresh.push_back(fmt::format("{}: {}", rule.id, seen_[i].message));
    }
  }
  return fresh;
}

uint64_t Contract::total(sim::Stat stat) const {
  return journal_ ? journal_->total(stat) - startTotals_[static_cast<size_t>(stat)] : 0;
}

}  // namespace zesim::test

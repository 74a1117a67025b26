// What every contract test has: the loader, the marks that skip a test, and on the simulator the findings.
#pragma once

#include <gmock/gmock.h>

#include "sim/core/findings/journal.h"
#include "zesim/level_zero.h"
#include "zesim/runtime.h"

#define EXPECT_OK(call) EXPECT_EQ(call, ZE_RESULT_SUCCESS)
#define EXPECT_GIVES(code, call) EXPECT_EQ(call, ZE_RESULT_ERROR_##code)
#define EXPECT_NOT_READY(call) EXPECT_EQ(call, ZE_RESULT_NOT_READY)

#define NEEDS(condition, what) \
  if (!static_cast<bool>(condition)) GTEST_SKIP() << "It needs " << what << "."
#define ONLY_SIMULATED(reason) \
  if (!isSimulated()) GTEST_SKIP() << "Only on the simulator: " << reason << "."
// For what a real driver under zesim's checks does not show either.
#define NOT_IN_FRONT_OF_A_DRIVER(reason) \
  if (currentTarget() != Target::Sim) GTEST_SKIP() << "Only on the simulator: " << reason << "."
#define HARMFUL ONLY_SIMULATED("it could harm a real machine")

// A real driver has neither findings nor counts, so there these check nothing.
#define EXPECT_FINDINGS(matcher) EXPECT_THAT(findings(), onSimulator<std::vector<std::string>>(matcher))
#define EXPECT_TOTAL(stat, count) EXPECT_THAT(total(sim::Stat::stat), onSimulator<uint64_t>(count))

namespace zesim::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Or under the checks on a stand-in, which is a simulator inside and so can take any test.
inline bool isSimulated() {
  return currentTarget() == Target::Sim || std::getenv("ZESIM_TEST_ON_STAND_IN") != nullptr;
}

template <typename T>
::testing::Matcher<T> onSimulator(::testing::Matcher<T> matcher) {
  return isSimulated() ? matcher : ::testing::A<T>();
}

// Throws unless the result is SUCCESS, for calls that only set the scene.
void must(ze_result_t result);

// Fails a test that causes an error or warning and does not look at it.
class Contract : public ::testing::Test {
 protected:
  Contract();
  ~Contract() override;

  // Since the last call: the errors and warnings, each as "rule-id: message".
  std::vector<std::string> findings();
  // Since the test began.
  [[nodiscard]] uint64_t total(sim::Stat stat) const;

  const LevelZero& ze = levelZero();

 private:
  std::optional<sim::Journal> journal_;
  std::vector<sim::Finding> seen_;
  std::array<uint64_t, sim::kStatNames.size()> startTotals_{};
};

// Matches what findings() returns if that is one finding of this rule.
inline auto onlyFinding(const std::string& rule) { return ElementsAre(::testing::StartsWith(rule + ": ")); }

}  // namespace zesim::test

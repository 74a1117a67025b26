#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace zesim::sim {

// Runs with each instruction set that this CPU has.
class EveryTarget : public ::testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace zesim::sim

#include "sim/graph/ir/build_flags.h"

#include <gmock/gmock.h>

#include "sim/core/text/error.h"

namespace zesim::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

TEST(BuildFlags, ReadsWhatOpenVinoSends) {
  const auto flags = BuildFlags::parse(
      R"(--inputs_precisions="0:FP16 1:I64" --inputs_layouts="0:CHW 1:C" --outputs_precisions="my out:0:FP32" )"
      R"(--outputs_layouts="" --config NPU_PLATFORM="4000" NPU_COMPILATION_MODE_PARAMS="a=1 --config b=2")");
  EXPECT_TRUE(flags.hasAllIoFlags);
  EXPECT_THAT(flags.inputs.precisions, ElementsAre(Pair("0", "FP16"), Pair("1", "I64")));
  EXPECT_THAT(flags.outputs.precisions, ElementsAre(Pair("my out:0", "FP32")));
  EXPECT_EQ(flags.option("NPU_COMPILATION_MODE_PARAMS"), "a=1 --config b=2");
  EXPECT_EQ(flags.option("NPU_TILES"), "");
}

TEST(BuildFlags, EveryPartIsOptional) {
  EXPECT_TRUE(BuildFlags::parse("  ").config.empty());
  EXPECT_FALSE(BuildFlags::parse(R"(--inputs_layouts="0:C" --config)").hasAllIoFlags);
}

TEST(BuildFlags, RefusesBadSyntax) {
  for (const char* text :
       {R"(--config A="1)", "--config A=1", "--config A", R"(A="1")", R"(--inputs_layouts="0")"}) {
    EXPECT_THROW(BuildFlags::parse(text), Error) << text;
  }
}

}  // namespace
}  // namespace zesim::sim

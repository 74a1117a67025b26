#include "sim/graph/compute/copy.h"

#include <gmock/gmock.h>

#include <cmath>

namespace zesim::sim {
namespace {

using ::testing::ElementsAre;

template <typename To, typename From>
std::vector<To> converted(std::vector<From> values, ElementType from, ElementType to) {
  std::vector<To> out(values.size());
  const Dims shape = {std::ssize(values)};
  copy(View::dense(values.data(), from, shape), View::dense(out.data(), to, shape));
  return out;
}

TEST(Copy, FloatsTruncateAndSaturateAsIntegers) {
  EXPECT_THAT((converted<int8_t, float>({-1.9F, 1.9F, 300, -1e30F, NAN}, ElementType::F32, ElementType::I8)),
              ElementsAre(-1, 1, 127, -128, 0));
  EXPECT_THAT((converted<int64_t, float>({1e30F, -INFINITY}, ElementType::F32, ElementType::I64)),
              ElementsAre(INT64_MAX, INT64_MIN));
}

TEST(Copy, IntegersWrapAndBooleansAreZeroOrOne) {
  EXPECT_THAT((converted<uint8_t, int32_t>({-1, 256}, ElementType::I32, ElementType::U8)),
              ElementsAre(255, 0));
  EXPECT_THAT((converted<uint8_t, int32_t>({256, 0}, ElementType::I32, ElementType::Boolean)),
              ElementsAre(1, 0));
  EXPECT_THAT((converted<int32_t, uint8_t>({255, 0}, ElementType::Boolean, ElementType::I32)),
              ElementsAre(1, 0));
}

TEST(Copy, HalvesPassThroughAMisalignedStridedRowLongerThanAChunk) {
  constexpr int64_t kLength = 1500;
  std::vector<int32_t> values(kLength);
  for (int32_t i = 0; i < kLength; ++i) values[i] = i;
  std::vector<std::byte> memory(kLength * 6 + 1);
  const View halves{memory.data() + 1, ElementType::F16, {kLength}, {3}};
  copy(View::dense(values.data(), ElementType::I32, {kLength}), halves);
  EXPECT_EQ(memory[1 + 6 + 1], std::byte{0x3c});  // the upper byte of 1.0
  EXPECT_THAT(readIntegers(halves), ::testing::ElementsAreArray(values));
}

}  // namespace
}  // namespace zesim::sim

#include "sim/graph/compute/copy.h"

#include <gmock/gmock.h>

#include <cmath>

#include "tests/unit/every_target.h"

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

TEST_P(EveryTarget, ATransposedCopyMovesEveryElementAndNothingElse) {
  for (const ElementType type : {ElementType::F16, ElementType::I32, ElementType::I16}) {
    for (const Dims& shape : {Dims{8, 1, 8}, Dims{9, 3, 131}, Dims{200, 2, 67}, Dims{7, 2, 30}}) {
      std::vector<float> values(shape.product());
      for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 2039);
      std::vector<int32_t> stored(values.size());
      const View from = View::dense(stored.data(), type, shape);
      writeAll(values, from);
      const int64_t pitch = shape[0] + 1;
      std::vector<float> out(shape[2] * shape[1] * pitch, -1);
      std::vector<float> expected = out;
      forEachIndex(shape, [&](const Dims& i) {
        expected[(i[2] * shape[1] + i[1]) * pitch + i[0]] =
            values[(i[0] * shape[1] + i[1]) * shape[2] + i[2]];
      });
      copy(from,
           {reinterpret_cast<std::byte*>(out.data()), ElementType::F32, shape, {1, pitch, shape[1] * pitch}});
      ASSERT_EQ(out, expected) << nameOf(type) << toString(shape);
    }
  }
}

}  // namespace
}  // namespace zesim::sim

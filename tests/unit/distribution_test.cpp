#include "sim/graph/plan/geometry/distribution.h"

#include <gmock/gmock.h>

namespace zesim::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::Optional;
using ::testing::Pair;
using Mode = Distribution::Mode;

// The first index and the length, on one axis, of what each cluster holds.
std::vector<std::pair<int64_t, int64_t>> held(const Dims& shape, const Distribution& distribution,
                                              size_t axis) {
  std::vector<std::pair<int64_t, int64_t>> ranges;
  const std::vector<Share> shares = distribute(shape, distribution).value();
  ranges.reserve(shares.size());
  for (const Share& share : shares) ranges.emplace_back(share.memory.origin[axis], share.memory.shape[axis]);
  return ranges;
}

TEST(SplitAxis, UniformPartsDifferByOneUnit) {
  EXPECT_THAT(splitAxis(11, 3, 1, true), Optional(ElementsAre(4, 4, 3)));
  EXPECT_THAT(splitAxis(80, 3, 16, true), Optional(ElementsAre(32, 32, 16)));
  EXPECT_THAT(splitAxis(3, 3, 1, true), Optional(ElementsAre(1, 1, 1)));
  EXPECT_EQ(splitAxis(2, 3, 1, true), std::nullopt);
  EXPECT_EQ(splitAxis(81, 3, 16, true), std::nullopt);
}

TEST(SplitAxis, ANonUniformSplitMustLeaveSomethingForTheLast) {
  EXPECT_THAT(splitAxis(10, 4, 1, false), Optional(ElementsAre(3, 3, 3, 1)));
  EXPECT_THAT(splitAxis(65, 3, 16, false), Optional(ElementsAre(32, 32, 1)));
  EXPECT_EQ(splitAxis(9, 4, 1, false), std::nullopt);
  EXPECT_EQ(splitAxis(64, 3, 16, false), std::nullopt);
}

TEST(Distribute, AlignmentOnAnotherAxisRoundsByTheSegmentRule) {
  Distribution distribution{Mode::Segmented, 2, {1, 1, 2, 1}, {1, 16, 1, 1}};
  EXPECT_THAT(held({1, 20, 6, 6}, distribution, 1), ElementsAre(Pair(0, 16), Pair(0, 16)));
  distribution.uniform = false;
  EXPECT_THAT(held({1, 20, 6, 6}, distribution, 1), ElementsAre(Pair(0, 32), Pair(0, 20)));
  distribution.mode = Mode::SegmentedGathered;
  EXPECT_THAT(held({1, 20, 6, 6}, distribution, 2), ElementsAre(Pair(0, 6), Pair(0, 6)));
}

TEST(Distribute, AnOverlappedWindowServesItsConsumerAndItsProducer) {
  Distribution distribution{Mode::Overlapped, 2, {1, 1, 1, 2}, {}, true, {{1, 3}, {1, 4}, {0, 1}, {0, 0}}};
  EXPECT_THAT(held({1, 16, 1, 20}, distribution, 3), ElementsAre(Pair(0, 10), Pair(11, 7)));
  distribution.writtenByDpu = true;
  EXPECT_THAT(held({1, 16, 1, 20}, distribution, 3), ElementsAre(Pair(0, 10), Pair(10, 10)));
}

TEST(Distribute, RefusesWhatTheCompilerCallsIllegal) {
  const Distribution legal{Mode::Overlapped, 2, {1, 1, 2, 1}};
  const auto refuses = [&](auto change) {
    Distribution changed = legal;
    change(changed);
    return !distribute({2, 32, 8, 8}, changed);
  };
  EXPECT_FALSE(refuses([](Distribution&) {}));
  EXPECT_TRUE(refuses([](Distribution& d) { d.clusters = 3; }));
  EXPECT_TRUE(refuses([](Distribution& d) { d.parts = {1, 1, 2, 2}; }));
  EXPECT_TRUE(refuses([](Distribution& d) { d.parts = {1, 2, 1, 1}; }));
  EXPECT_TRUE(refuses([](Distribution& d) { d.parts = {1, 1, 2}; }));
  EXPECT_TRUE(refuses([](Distribution& d) { d.alignment = {1, 1, 2, 1}; }));
  EXPECT_TRUE(refuses([](Distribution& d) { d.kernel.size = {9, 1}; }));
  EXPECT_TRUE(refuses([](Distribution& d) { d.kernel.strides = {0, 1}; }));
  EXPECT_TRUE(refuses([](Distribution& d) { d.kernel.padsAfter = {-1, 0}; }));
}

}  // namespace
}  // namespace zesim::sim

#include <gmock/gmock.h>

#include "sim/graph/plan/tiling/refusal.h"
#include "tests/support/random.h"
#include "tests/unit/planning.h"

namespace zesim::test {
namespace {

using sim::Box;
using sim::Dims;
using sim::findProfile;
using sim::Strategy;

struct Convolution {
  Shape input;
  int64_t channels;
  int64_t kernel = 3;
  int64_t stride = 1;
  int64_t dilation = 1;

  [[nodiscard]] int64_t pad() const { return (kernel - 1) * dilation / 2; }
  [[nodiscard]] int64_t resultLength(int64_t length) const {
    return (length + 2 * pad() - (kernel - 1) * dilation - 1) / stride + 1;
  }

  Ir::Port addTo(Ir& ir) const {
    const auto x = ir.parameter("x", "f32", input);
    const auto weights = ir.constant("f32", {channels, input[1], kernel, kernel},
                                     someFloats(channels * input[1] * kernel * kernel));
    return ir.op(
        "conv", "Convolution", {x, weights},
        {input[0], channels, resultLength(input[2]), resultLength(input[3])},
        fmt::format(R"(strides="{0},{0}" dilations="{1},{1}" pads_begin="{2},{2}" pads_end="{2},{2}")",
                    stride, dilation, pad()));
  }
  [[nodiscard]] Ir alone() const {
    Ir ir;
    ir.result("out", addTo(ir));
    return ir;
  }
};

sim::Layer lastLayer(const Ir& ir, const std::string& config = "",
                     const sim::Profile& profile = findProfile()) {
  return planOf(ir, config, profile).layers.back();
}

TEST(Clusters, ComeFromThePlatformTheHintAndTheOptions) {
  const auto clusters = [](const char* device, const std::string& config, int tiles = 0) {
    return sim::CompileOptions::parse("--config " + config, findProfile(device), tiles).clusters;
  };
  const std::string throughput = R"(PERFORMANCE_HINT="THROUGHPUT")";
  EXPECT_THAT((std::array{clusters("3720", ""), clusters("4000", ""), clusters("5010", "")}),
              ::testing::ElementsAre(2, 4, 3));
  EXPECT_THAT(
      (std::array{clusters("3720", throughput), clusters("4000", throughput), clusters("5010", throughput)}),
      ::testing::ElementsAre(2, 2, 1));
  EXPECT_EQ(clusters("4000", R"(NPU_COMPILATION_MODE_PARAMS="performance-hint-override=latency")"), 6);
  EXPECT_EQ(clusters("4000", throughput, 5), 5);
  EXPECT_EQ(clusters("4000", R"(NPU_TILES="3")", 5), 3);
  EXPECT_EQ(clusters("4000", R"(NPU_TILES="9")"), 6);
  EXPECT_EQ(clusters("4000", R"(NPU_MAX_TILES="3")"), 3);
}

TEST(Strategies, FollowTheLayersWholeShape) {
  const auto of = [](const Convolution& layer) { return lastLayer(layer.alone()).strategy; };
  EXPECT_EQ(of({{1, 32, 56, 56}, 64}), Strategy::OverHeight);
  EXPECT_EQ(of({{1, 4, 56, 56}, 64}), Strategy::OverHeightOverlapped);
  EXPECT_EQ(of({{1, 512, 7, 7}, 512}), Strategy::OverKernel);  // only a quarter of the weights fits
  EXPECT_EQ(of({{1, 32, 3, 56}, 64}), Strategy::OverKernel);
  EXPECT_EQ(of({{1, 32, 3, 56}, 48}), Strategy::Clustering);
  EXPECT_EQ(of({{3, 32, 8, 8}, 64}), Strategy::OverBatch);
}

TEST(Strategies, AShaveOpNeverSplitsTheAxisThatItWorksAlong) {
  const auto of = [](const std::string& op, const Shape& shape, int64_t axis) {
    Ir ir;
    std::vector inputs = {ir.parameter("x", "f16", shape)};
    if (op == "MVN-6") inputs.push_back(ir.integers({axis}));
    ir.result("out", ir.op("layer", op, inputs, shape,
                           fmt::format(R"(axis="{}" eps="1" normalize_variance="1")", axis)));
    return lastLayer(ir).strategy;
  };
  EXPECT_EQ(of("MVN-6", {1, 128, 384}, 2), Strategy::OverKernel);
  EXPECT_EQ(of("MVN-6", {1, 8, 8, 8}, 1), Strategy::Clustering);
  EXPECT_EQ(of("SoftMax-8", {1, 8, 8, 8}, 3), Strategy::OverKernel);
  EXPECT_EQ(of("SoftMax-8", {1, 8, 8, 8}, 1), Strategy::OverHeight);
  EXPECT_EQ(of("SoftMax-8", {1, 2, 8, 8}, 2), Strategy::OverWidth);
}

TEST(Strategies, ALargeBatchIsNotModelled) {
  EXPECT_EQ(lastLayer(Convolution{{4, 16, 8, 8}, 16}.alone()).notModelled, "");
  EXPECT_THAT(lastLayer(Convolution{{5, 16, 8, 8}, 16}.alone()).notModelled,
              ::testing::HasSubstr("batch of 5"));
}

TEST(Memory, CountsEachBufferWithItsAlignment) {
  // An inner cluster holds 16 rows of input (57,344 bytes) and 14 of output (100,352), 36,864 bytes of
  // weights and a table of 1,024. The input goes last. The others take 4, 2 and 1 blocks of 32,768.
  const sim::Layer layer = lastLayer(Convolution{{1, 32, 56, 56}, 64}.alone());
  ASSERT_EQ(layer.pieces.size(), 1);
  EXPECT_EQ(layer.pieces[0].bytes, 57'344 + 7 * 32'768);
}

TEST(Pieces, AreTheFewestThatFit) {
  // Three buffers of 16 x 1024 elements a row take 98,304 bytes, so a cluster has room for 14 rows.
  const auto pieces = [](int64_t height) {
    return lastLayer(addition("f16", {1, 16, height, 1024})).pieces.size();
  };
  EXPECT_EQ(pieces(56), 1);
  EXPECT_EQ(pieces(57), 2);
  EXPECT_EQ(pieces(113), 3);
}

TEST(Pieces, GiveTheBitsOfOneClusterWhenChannelsAreCutToo) {
  const Convolution layer{{1, 512, 9, 7}, 1000};
  const Ir ir = layer.alone();
  const std::vector<float> input = someFloats(int64_t{512} * 9 * 7, 1);
  const sim::Plan single = planOf(ir, R"(NPU_TILES="1")");
  ASSERT_LT(single.layers.back().pieces.at(0).result.shape[1], 1000);
  EXPECT_EQ(runOnFloats(planOf(ir), {input}), runOnFloats(single, {input}));
}

std::string verdict(const Ir& ir, const char* release, const char* device = "4000",
                    const std::string& config = "") {
  const sim::Plan plan = planOf(ir, config, findProfile(device, release));
  return plan.refusals.empty() ? "works" : toString(*plan.refusals[0].search.refusedPiece());
}

TEST(DepthToSpace, EachCompilerHasItsOwnSearch) {
  // 5 of these 37 rows fit in a cluster.
  const Ir ir = upscaler(720, 37, 100);
  EXPECT_EQ(verdict(ir, "1.16.0"), "[1, 720, 1, 100]");
  EXPECT_EQ(verdict(ir, "1.17.0"), "works");
  EXPECT_EQ(verdict(ir, "1.17.0", "4000", R"(NPU_TILES="5")"), "[1, 720, 4, 100]");
  EXPECT_EQ(verdict(ir, "1.19.0", "4000", R"(NPU_TILES="5")"), "works");
}

TEST(DepthToSpace, FailsFromTheFirstByteThatDoesNotFit) {
  // 4 x 52 x 13 x 544 is the budget exactly.
  EXPECT_EQ(verdict(upscaler(52, 13, 544), "1.13.0"), "works");
  EXPECT_EQ(verdict(upscaler(52, 13, 545), "1.13.0"), "[1, 52, 1, 545]");
  EXPECT_EQ(verdict(upscaler(52, 13, 545), "1.13.0", "3720"), "works");
}

TEST(DepthToSpace, ARowThatDoesNotFitIsCutInWidth) {
  EXPECT_EQ(verdict(upscaler(512, 8, 1000), "1.13.0"), "[1, 512, 1, 500]");
}

TEST(DepthToSpace, TheShortcutAndTheRewriteDependOnTheMode) {
  EXPECT_EQ(verdict(upscaler(16, 6, 5000), "1.13.0"), "works");
  EXPECT_EQ(verdict(upscaler(16, 6, 5000, "depth_first"), "1.13.0"), "[1, 16, 3, 5000]");
  EXPECT_EQ(verdict(upscaler(32, 7, 5000), "1.13.0"), "[1, 32, 1, 5000]");
  EXPECT_EQ(verdict(upscaler(32, 7, 5000, "depth_first"), "1.13.0"), "works");
  EXPECT_EQ(verdict(upscaler(32, 7, 5000, "depth_first"), "1.13.0", "3720"), "[1, 32, 1, 5000]");
}

TEST(DepthToSpace, WithFewerRowsThanClustersItIsSplitOverWidth) {
  EXPECT_EQ(lastLayer(upscaler(1024, 3, 200), "", findProfile("4000", "1.13.0")).strategy,
            Strategy::OverWidth);
}

TEST(DepthToSpace, AnotherShapeIsOfferedOnlyIfNoOtherLayerCouldBeRefused) {
  const auto remedies = [](const Ir& ir) {
    const sim::Plan plan = planOf(ir, "", findProfile("4000", "1.13.0"));
    return sim::Explanation::of(plan, plan.refusals.at(0)).remedies.size();
  };
  Ir ir = upscaler(400, 23, 40);
  EXPECT_EQ(remedies(ir), 5);
  ir.result("other", ir.op("second", "DepthToSpace", {ir.parameter("y", "f16", {1, 4, 4, 4})}, {1, 1, 8, 8},
                           R"(block_size="2")"));
  EXPECT_EQ(remedies(ir), 2);
}

bool overlap(const Box& a, const Box& b) {
  return std::ranges::all_of(Dims::iota(a.shape.size()),
                             [&](int64_t i) { return a.origin[i] < b.end(i) && b.origin[i] < a.end(i); });
}

// Boxes that lie inside, do not overlap and add up to the volume cover each element exactly once.
void checkCover(const std::vector<Box>& parts, const Box& whole) {
  int64_t volume = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    volume += parts[i].shape.product();
    for (size_t axis = 0; axis < whole.shape.size(); ++axis) {
      RC_ASSERT(parts[i].shape[axis] > 0 && parts[i].origin[axis] >= whole.origin[axis] &&
                parts[i].end(axis) <= whole.end(axis));
    }
    RC_ASSERT(std::none_of(parts.begin(), parts.begin() + i,
                           [&](const Box& other) { return overlap(parts[i], other); }));
  }
  RC_ASSERT(volume == whole.shape.product());
}

void checkWindow(const Convolution& layer, const sim::Segment& segment) {
  const Box& window = segment.windows[0];
  RC_ASSERT(window.shape[1] == layer.input[1]);
  for (const size_t axis : {2, 3}) {
    for (int64_t output = segment.result.origin[axis]; output < segment.result.end(axis); ++output) {
      for (int64_t tap = 0; tap < layer.kernel; ++tap) {
        const int64_t read = output * layer.stride - layer.pad() + tap * layer.dilation;
        RC_ASSERT(read < 0 || read >= layer.input[axis] ||
                  (window.origin[axis] <= read && read < window.end(axis)));
      }
    }
  }
}

TEST(AnyPlan, CoversEachResultOnceWithWindowsThatSufficeAndPiecesThatFit) {
  int severalPieces = 0;
  EXPECT_TRUE(rc::check([&] {
    const Convolution convolution{
        {*rc::gen::element(1, 1, 1, 2, 7), *rc::gen::element(3, 16, 40, 300), *anyOf(2, 200), *anyOf(2, 300)},
        4 * *anyOf(1, 100),
        *rc::gen::element(1, 3, 5),
        *anyOf(1, 4),
        *anyOf(1, 3)};
    Ir ir;
    auto x = convolution.addTo(ir);
    x = ir.op("norm", "SoftMax-8", {ir.op("sum", "Add", {x, x}, x.shape)}, x.shape,
              fmt::format(R"(axis="{}")", *anyOf(1, 4)));
    ir.result("out", ir.op("upscale", "DepthToSpace", {x},
                           {x.shape[0], x.shape[1] / 4, x.shape[2] * 2, x.shape[3] * 2},
                           *rc::gen::element(R"(block_size="2" mode="blocks_first")",
                                             R"(block_size="2" mode="depth_first")")));
    const sim::Profile profile = findProfile(*rc::gen::element("3720", "4000", "5010"));
    const sim::Plan plan = planOf(ir, fmt::format(R"(NPU_TILES="{}")", *anyOf(1, 7)), profile);
    RC_PRE(plan.refusals.empty());
    for (const sim::Layer& layer : plan.layers) {
      std::vector<Box> pieces;
      for (const sim::Piece& piece : layer.pieces) {
        pieces.push_back(piece.result);
        std::vector<Box> segments;
        for (const sim::Segment& segment : piece.segments) {
          segments.push_back(segment.result);
          if (layer.head().label.name == "conv") checkWindow(convolution, segment);
          // Without padding or alignment, and at two bytes an element, a segment takes no more than was
          // counted.
          int64_t elements = segment.result.shape.product();
          if (profile.device->tiling->holdsHalos) elements += segment.windows[0].shape.product();
          RC_ASSERT(!layer.notModelled.empty() || 2 * elements <= piece.bytes);
        }
        checkCover(segments, piece.result);
        RC_ASSERT(std::ssize(segments) <= plan.clusters);
        RC_ASSERT(piece.bytes <= profile.device->tiling->budget);
      }
      checkCover(pieces, Box::whole(plan.values[layer.result].shape));
      severalPieces += pieces.size() > 1 ? 1 : 0;
    }
  }));
  EXPECT_GT(severalPieces, 50);
}

}  // namespace
}  // namespace zesim::test

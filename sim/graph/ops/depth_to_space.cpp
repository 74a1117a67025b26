#include "sim/graph/ops/depth_to_space.h"

#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

// Moves elements between a deep tensor and a wide one, which has a block of pixels for each of the deep
// one's.
class BlockShuffle final : public Op {
 public:
  BlockShuffle(const BlockLayout& blocks, const Site& site, bool widens)
      : Op({.kind = blocks.size == 1 ? Kind::Keeps : Kind::Moves,
            .order = Order::LikeOperands,
            .wholeAxes = {1}}),
        blocks_(blocks),
        inputChannels_(site.input(0).shape[1]),
        widens_(widens) {}

  [[nodiscard]] const BlockLayout& blocks() const { return blocks_; }

  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override {
    Box box = result.along(1, 0, inputChannels_);
    for (size_t axis = 2; axis < box.shape.size(); ++axis) {
      const int64_t first = widens_ ? result.origin[axis] / blocks_.size : result.origin[axis] * blocks_.size;
      const int64_t last =
          widens_ ? ceilDiv(result.end(axis), blocks_.size) : result.end(axis) * blocks_.size;
      box = box.along(axis, first, last - first);
    }
    return box;
  }

  // One strided copy for each position in the block. The wide box may start or end inside a block.
  void compute(std::span<const Window> operands, const Window& result) const override {
    const Window& deep = widens_ ? operands[0] : result;
    const Window& wide = widens_ ? result : operands[0];
    const Dims block = Dims::filled(wide.view.rank() - 2, blocks_.size);
    const int64_t channels = wide.view.shape[1];
    int64_t position = 0;
    forEachIndex(block, [&](const Dims& inBlock) {
      View fromDeep = deep.view;
      View fromWide = wide.view;
      Dims deepStart = Dims::filled(wide.view.rank(), 0);
      Dims wideStart = deepStart;
      deepStart[1] = position++ * (blocks_.blocksFirst ? channels : 1);
      if (!blocks_.blocksFirst) fromDeep.strides[1] *= block.product();
      for (size_t axis = 2; axis < wide.view.rank(); ++axis) {
        const int64_t offset = inBlock[axis - 2];
        const int64_t first = ceilDiv(wide.origin[axis] - offset, blocks_.size);
        deepStart[axis] = first - deep.origin[axis];
        wideStart[axis] = first * blocks_.size + offset - wide.origin[axis];
        fromWide.shape[axis] = ceilDiv(wide.view.shape[axis] - wideStart[axis], blocks_.size);
        fromWide.strides[axis] *= blocks_.size;
      }
      fromDeep.shape = fromWide.shape;
      fromDeep.data = deep.view.at(deepStart);
      fromWide.data = wide.view.at(wideStart);
      widens_ ? copy(fromDeep, fromWide) : copy(fromWide, fromDeep);
    });
  }

 private:
  BlockLayout blocks_;
  int64_t inputChannels_;
  bool widens_;
};

OpPointer makeShuffle(const Site& site, bool widens) {
  site.expectPorts(1, 1);
  const BlockLayout blocks{
      site.attributes().integer("block_size", 1),
      site.attributes().choice("mode", {"blocks_first", "depth_first"}) == "blocks_first"};
  Dims shape = site.input(0).shape;
  expect(shape.size() >= 3 && blocks.size >= 1,
         "It needs 3 dimensions or more and a positive block size, but has {} and {}.", shape, blocks.size);
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    int64_t& shrinks = shape[widens ? 1 : axis];
    int64_t& grows = shape[widens ? axis : 1];
    expect(shrinks % blocks.size == 0 && !__builtin_mul_overflow(grows, blocks.size, &grows),
           "The dimensions {} cannot be divided into blocks of {}.", site.input(0).shape, blocks.size);
    shrinks /= blocks.size;
  }
  site.expectResult({site.input(0).element, shape});
  return std::make_unique<BlockShuffle>(blocks, site, widens);
}

}  // namespace

BlockLayout blockLayoutOf(const Op& op) { return dynamic_cast<const BlockShuffle&>(op).blocks(); }

OpPointer makeDepthToSpace(const Site& site) { return makeShuffle(site, true); }
OpPointer makeSpaceToDepth(const Site& site) { return makeShuffle(site, false); }

}  // namespace zesim::sim

#include "checks.h"
#include "zesim/c4.h"

namespace zesim::c4 {
namespace {

using Port = ModelBuilder::Port;

// As a score, it gives a slot the weight 0.
constexpr float kLowestHalf = -65504;

Port slice(ModelBuilder& ir, const std::string& name, const Port& from, int64_t axis, int64_t begin,
           int64_t end) {
  Shape shape = from.shape;
  shape[axis] = end - begin;
  return ir.layer(name, "Slice-8",
                  {from, ir.integers({begin}), ir.integers({end}), ir.integers({1}), ir.integers({axis})},
                  shape);
}

// The eight slots of each block: the four tokens of the block before it, then its own.
// Block 0 has no block before it, so its first four slots hold `missing`.
Port slots(ModelBuilder& ir, const std::string& name, const Port& forNext, const Port& own, float missing) {
  const int64_t blocks = own.shape[0];
  const int64_t channels = own.shape[2];
  Port before = ir.constant(own.type, {1, 4, channels}, std::vector(4 * channels, missing));
  if (blocks > 1) {
    before = ir.layer(name + "_before", "Concat",
                      {before, slice(ir, name + "_shifted", forNext, 0, 0, blocks - 1)}, own.shape,
                      {{"axis", "0"}});
  }
  return ir.layer(name, "Concat", {before, own}, {blocks, 8, channels}, {{"axis", "1"}});
}

}  // namespace

Model prefillModel(int64_t tokens, int64_t channels, Type type) {
  detail::require(tokens >= 4 && channels >= 1, "C4 needs at least 4 tokens and 1 channel, not {} and {}.",
                  tokens, channels);
  detail::require(type == f16 || type == f32, "The C4 graph takes f16 or f32, not {}.", nameOf(type));
  elementsOf({tokens, 4, channels});
  const int64_t blocks = tokens / 4;
  ModelBuilder ir;
  Port x = ir.input("x", type, {tokens, 4 * channels});
  const Port bias = ir.input("bias", type, {8, channels});
  if (tokens % 4 != 0) x = slice(ir, "whole_blocks", x, 0, 0, 4 * blocks);
  const Shape byBlock = {blocks, 4, 4 * channels};
  x = ir.layer("blocks", "Reshape", {x, ir.integers(byBlock)}, byBlock, {{"special_zero", "false"}});

  const auto field = [&](const std::string& name, int64_t number) {
    return slice(ir, name, x, 2, number * channels, (number + 1) * channels);
  };
  const auto biased = [&](const std::string& name, int64_t number, int64_t slot) {
    return ir.layer(name + "_biased", "Add",
                    {field(name, number), slice(ir, name + "_bias", bias, 0, slot, slot + 4)},
                    {blocks, 4, channels});
  };
  const Port valuesForNext = field("values_for_next", 0);
  const Port values = slots(ir, "values", valuesForNext, field("own_values", 1), 0);
  const Port scoresForNext = biased("scores_for_next", 2, 0);
  const Port scores = slots(ir, "scores", scoresForNext, biased("own_scores", 3, 4), kLowestHalf);

  const Port weights = ir.layer("weights", "SoftMax", {scores}, scores.shape, {{"axis", "1"}});
  const Port terms = ir.layer("terms", "Multiply", {weights, values}, scores.shape);
  ir.output("result", ir.layer("out", "ReduceSum", {terms, ir.integers({1})}, {blocks, channels},
                               {{"keep_dims", "false"}}));
  return ir.build();
}

}  // namespace zesim::c4

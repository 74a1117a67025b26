#include <cmath>
#include <limits>

#include "sim/graph/compute/map.h"
#include "sim/graph/compute/matrix.h"
#include "sim/graph/compute/vector_loops.h"
#include "sim/graph/ops/elementwise.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

// The last three are optional.
enum Input : size_t { Query, Key, Value, Mask, Scale, Sink };

// Finite, so that a row with every key masked averages the values instead of giving NaN.
constexpr float kMasked = std::numeric_limits<float>::lowest();

// Keeps the scores' memory linear in the length of the sequence.
constexpr int64_t kQueriesAtOnce = 128;

size_t batchRankOf(const Dims& shape) { return std::max<size_t>(shape.size(), 2) - 2; }

// softmax(query * key^T * scale + mask) * value, for each matrix of the stack.
class Attention final : public Op {
 public:
  Attention(Traits traits, std::vector<Dims> shapes, bool causal)
      : Op(std::move(traits)), shapes_(std::move(shapes)), causal_(causal) {}

  [[nodiscard]] Box window(size_t operand, const Box& result) const override {
    if (operand == Scale) return Box::whole(shapes_[operand]);
    return stackWindow(shapes_[operand], batchRankOf(shapes_[operand]), result, batchRankOf(result.shape));
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    const Dims batch = result.view.shape.slice(0, result.view.rank() - 2);
    const int64_t queries = result.view.shape[batch.size()];
    forEachIndex(batch, [&](const Dims& index) {
      for (int64_t first = 0; first < queries; first += kQueriesAtOnce) {
        attend(operands, result.view, index, first, std::min(kQueriesAtOnce, queries - first));
      }
    });
  }

 private:
  // For `count` queries of one matrix of the stack.
  void attend(std::span<const Window> operands, const View& result, const Dims& index, int64_t first,
              int64_t count) const {
    const Dims batch = result.shape.slice(0, index.size());
    const int64_t keys = shapes_[Key][shapes_[Key].size() - 2];
    const auto rows = [&](const View& all) { return partAlong(all, 0, first, count); };
    const auto matrix = [&](Input input) {
      return broadcastStack(operands[input].view, batch).select(index);
    };
    const auto stretched = [&](Input input, int64_t columns) {
      return rows(operands[input].view.broadcast(result.shape.with(batch.size() + 1, columns)).select(index));
    };
    const Scratch scratch(count * keys * sizeof(float));
    const View scores = View::dense(scratch.data(), ElementType::F32, {count, keys});
    multiplier_.run(rows(matrix(Query)), matrix(Key).permute({1, 0}), scores);
    const double factor =
        operands.size() > Scale ? readReals(operands[Scale].view)[0] : 1 / std::sqrt(shapes_[Query].back());
    scale(scores.as<float>(), scores.as<float>(), scores.elements(), static_cast<float>(factor));
    if (!causal_ && operands.size() > Mask) applyMask(stretched(Mask, keys), scores);
    const std::vector<double> sinks = operands.size() > Sink
                                          ? readReals(stretched(Sink, 1))
                                          : std::vector(count, -std::numeric_limits<double>::infinity());
    for (int64_t row = 0; row < count; ++row) {
      float* logits = scores.as<float>() + row * keys;
      if (causal_) std::fill(logits + std::min(first + row + 1, keys), logits + keys, kMasked);
      softmax(logits, logits, keys, static_cast<float>(sinks[row]));
    }
    multiplier_.run(scores, matrix(Value), rows(result.select(index)));
  }

  static void applyMask(const View& mask, const View& scores) {
    if (mask.type != ElementType::Boolean)
      return applyElementwise(findElementwise("Add"), std::array{scores, mask}, scores);
    mapElements<float, 3>({scores, scores, mask}, [](const auto& arrays, int64_t length) {
      const auto [out, in, masks] = arrays;
      for (int64_t i = 0; i < length; ++i) out[i] = masks[i] != 0 ? in[i] : kMasked;
    });
  }

  std::vector<Dims> shapes_;
  bool causal_;
  Multiplier multiplier_;
};

void expectStretchesTo(const Dims& shape, const Dims& target, std::string_view what) {
  expect(broadcastShapes(shape, target) == target, "Its {} {} does not stretch to {}.", what, shape, target);
}

}  // namespace

OpPointer makeAttention(const Site& site) {
  site.expectPorts(3, 6);
  site.expectFloat(Query);
  Op::Traits traits{.operands = {}};
  std::vector<Dims> shapes;
  Dims batch;
  for (size_t input = 0; input < site.inputCount(); ++input) {
    const Dims& shape = shapes.emplace_back(site.input(input).shape);
    traits.operands.push_back(input);
    if (input != Mask || site.input(Mask).element != ElementType::Boolean) site.expectSameType(input, Query);
    expect(input > Value || shape.size() >= 2, "Input {} has the dimensions {}, and so is no matrix.", input,
           shape);
    if (input <= Mask) batch = broadcastShapes(batch, shape.slice(0, batchRankOf(shape)));
  }
  const auto rowsOf = [&](Input input) { return shapes[input][shapes[input].size() - 2]; };
  expect(shapes[Query].back() == shapes[Key].back() && rowsOf(Key) == rowsOf(Value),
         "The dimensions of query {}, key {} and value {} do not match.", shapes[Query], shapes[Key],
         shapes[Value]);
  const auto withColumns = [&](int64_t columns) {
    Dims shape = batch;
    shape.append({rowsOf(Query), columns});
    return shape;
  };
  const bool causal = site.attributes().flag("causal", false);
  if (shapes.size() > Mask && !causal) expectStretchesTo(shapes[Mask], withColumns(rowsOf(Key)), "mask");
  if (shapes.size() > Scale)
    expect(shapes[Scale].product() == 1, "Its scale {} is not one number.", shapes[Scale]);
  if (shapes.size() > Sink) expectStretchesTo(shapes[Sink], withColumns(1), "sink");
  site.expectResult({site.input(Query).element, withColumns(shapes[Value].back())});
  traits.wholeAxes = Dims::iota(batch.size() + 2).from(batch.size());
  traits.effort = 2 * rowsOf(Key);
  return std::make_unique<Attention>(std::move(traits), std::move(shapes), causal);
}

}  // namespace zesim::sim

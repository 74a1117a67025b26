#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/matrix.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

Dims swapLastTwo(Dims dims) {
  std::swap(dims[dims.size() - 2], dims[dims.size() - 1]);
  return dims;
}

View transposed(const View& view) { return view.permute(swapLastTwo(Dims::iota(view.rank()))); }

// A product with a constant matrix runs as a 1x1 convolution, as on the device. Unlike oneDNN's matmul,
// that gives the same bits however its rows are cut.
class Dense final : public Op {
 public:
  Dense(const Dims& left, bool transposesRight)
      : Op({.operands = {0, 1}, .effort = left.back()}),
        depth_(left.back()),
        transposesRight_(transposesRight) {}

  [[nodiscard]] Box window(size_t operand, const Box& result) const override {
    const size_t last = result.shape.size() - 1;
    if (operand == 0) return result.along(last, 0, depth_);
    const Box columns{{0, result.origin[last]}, {depth_, result.shape[last]}};
    return transposesRight_ ? Box{swapLastTwo(columns.origin), swapLastTwo(columns.shape)} : columns;
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    const auto in = DenseFloats::toRead(operands[0].view);
    const auto out = DenseFloats::toWrite(result.view);
    const int64_t rows = result.view.elements() / result.view.shape.back();
    const auto asImage = [rows](const DenseFloats& matrix) {
      return transposed(View::dense(matrix.data(), ElementType::F32, {rows, matrix.view().shape.back()}))
          .unsqueeze(1);
    };
    const View weights = transposesRight_ ? operands[1].view : transposed(operands[1].view);
    convolver_.run(asImage(in), weights.unsqueeze(2).unsqueeze(3), asImage(out), {1, 1}, {1, 1}, {0, 0});
    out.commit();
  }

 private:
  int64_t depth_;
  bool transposesRight_;
  Convolver convolver_{true};
};

// One operand of a general product: a stack of matrices, or a vector.
struct Factor {
  Dims shape;
  bool transposes;
  bool isLeft;

  [[nodiscard]] bool isVector() const { return shape.size() == 1; }
  [[nodiscard]] Dims batch() const { return shape.slice(0, shape.size() - (isVector() ? 1 : 2)); }
  [[nodiscard]] View asMatrices(const View& view) const {
    if (isVector()) return view.unsqueeze(isLeft ? 0 : 1);
    return transposes ? transposed(view) : view;
  }
  [[nodiscard]] Dims matrix() const {
    return asMatrices({.shape = shape, .strides = shape}).shape.from(batch().size());
  }
};

// Only the stack is cut into boxes, never a matrix.
class MatMul final : public Op {
 public:
  MatMul(const Factor& left, const Factor& right, size_t batchRank, size_t rank)
      : Op({.operands = {0, 1}, .wholeAxes = Dims::iota(rank).from(batchRank), .effort = left.matrix()[1]}),
        factors_{left, right},
        batchRank_(batchRank) {}

  [[nodiscard]] Box window(size_t operand, const Box& result) const override {
    return stackWindow(factors_[operand].shape, factors_[operand].batch().size(), result, batchRank_);
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    const Dims batch = result.view.shape.slice(0, batchRank_);
    const View left = broadcastStack(factors_[0].asMatrices(operands[0].view), batch);
    const View right = broadcastStack(factors_[1].asMatrices(operands[1].view), batch);
    View product = result.view;
    if (factors_[0].isVector()) product = product.unsqueeze(batchRank_);
    if (factors_[1].isVector()) product = product.unsqueeze(batchRank_ + 1);
    forEachIndex(batch, [&](const Dims& index) {
      multiplier_.run(left.select(index), right.select(index), product.select(index));
    });
  }

 private:
  std::array<Factor, 2> factors_;
  size_t batchRank_;
  Multiplier multiplier_;
};

}  // namespace

OpPointer makeMatMul(const Site& site) {
  site.expectPorts(2, 2);
  site.expectFloat(0);
  site.expectSameType(1, 0);
  expect(site.input(0).rank() > 0 && site.input(1).rank() > 0, "It cannot multiply a scalar.");
  const Factor left{site.input(0).shape, site.attributes().flag("transpose_a", false), true};
  const Factor right{site.input(1).shape, site.attributes().flag("transpose_b", false), false};
  expect(left.matrix()[1] == right.matrix()[0], "Matrices of the dimensions {} and {} cannot be multiplied.",
         left.matrix(), right.matrix());
  const Dims batch = broadcastShapes(left.batch(), right.batch());
  Dims shape = batch;
  if (!left.isVector()) shape.append(left.matrix()[0]);
  if (!right.isVector()) shape.append(right.matrix()[1]);
  site.expectResult({site.input(0).element, shape});
  if (site.isConstant(1) && right.shape.size() == 2 && (left.isVector() || !left.transposes)) {
    return std::make_unique<Dense>(left.shape, right.transposes);
  }
  return std::make_unique<MatMul>(left, right, batch.size(), shape.size());
}

}  // namespace zesim::sim

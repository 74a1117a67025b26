#include "sim/graph/compute/row_products.h"

#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/nibbles.h"
#include "sim/graph/compute/product_loops.h"
#include "sim/graph/compute/vector_loops.h"

namespace zesim::sim {
namespace {

// So many rows of the left factor stay in the second cache.
constexpr int64_t kLeftFloats = int64_t{96} * 1024;

// A matrix of f32 whose rows are filled up with zeros.
class PaddedRows {
 public:
  PaddedRows(int64_t rows, int64_t length, int64_t multiple)
      : pitch_(roundUp(length, multiple)),
        memory_(rows * pitch_ * sizeof(float)),
        view_{memory_.data(), ElementType::F32, {rows, length}, {pitch_, 1}} {
    if (pitch_ != length) std::fill_n(row(0), rows * pitch_, 0);
  }
  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] int64_t pitch() const { return pitch_; }
  [[nodiscard]] float* row(int64_t index) const { return view_.as<float>() + index * pitch_; }

 private:
  int64_t pitch_;
  Scratch memory_;
  View view_;
};

class Decoder {
 public:
  Decoder(const WeightRows& weights, int64_t depth)
      : weights_(weights),
        depth_(depth),
        decoded_(kDottedRows, depth, kLanes),
        unpacked_(isPacked(weights.type) ? kDottedRows * depth * sizeOf(unpacked(weights.type)) : 0) {
    if (weights.scales) scales_ = DenseFloats::toRead(*weights.scales);
    if (weights.zeros) zeros_ = DenseFloats::toRead(*weights.zeros);
    groups_ = scales_ ? scales_->view().shape[1] : 1;
    std::fill_n(decoded_.row(0), kDottedRows * decoded_.pitch(), 0);
  }

  const float* decode(int64_t first) {
    const View& stored = weights_.stored;
    const int64_t rows = std::min(kDottedRows, stored.shape[0] - first);
    const bool isOneRun =
        decoded_.pitch() == depth_ && stored.strides[0] == stored.shape[1] * stored.strides[1];
    const int64_t size = sizeOf(stored.type);
    for (int64_t row = 0; row < (isOneRun ? 1 : rows); ++row) {
      const int64_t length = isOneRun ? rows * depth_ : depth_;
      Row from{stored.data + (first + row) * stored.strides[0] * size, stored.type, stored.strides[1] * size};
      if (isPacked(weights_.type)) {
        unpackNibbles(weights_.type, from.data, unpacked_.data(), length);
        from = {unpacked_.data(), unpacked(weights_.type), sizeOf(unpacked(weights_.type))};
      }
      copyRow(from, Row::of(decoded_.row(row), ElementType::F32), length);
    }
    const int64_t length = depth_ / groups_;
    for (int64_t i = 0; (zeros_ || groups_ > 1) && i < rows * groups_; ++i) {
      float* group = decoded_.row(i / groups_) + i % groups_ * length;
      if (zeros_) center(group, group, length, zeros_->data()[first * groups_ + i]);
      if (scales_ && groups_ > 1) scale(group, group, length, scales_->data()[first * groups_ + i]);
    }
    return decoded_.row(0);
  }

  // A scale for a whole row is cheaper to apply to its sum.
  void finish(float* sums) const {
    if (!scales_ || groups_ > 1) return;
    std::transform(sums, sums + weights_.stored.shape[0], scales_->data(), sums, std::multiplies());
  }

 private:
  const WeightRows& weights_;
  int64_t depth_;
  int64_t groups_;
  PaddedRows decoded_;
  Scratch unpacked_;
  std::optional<DenseFloats> scales_;
  std::optional<DenseFloats> zeros_;
};

}  // namespace

void multiplyRows(const View& left, const WeightRows& weights, const View& product) {
  if (left.elements() == 0 || product.elements() == 0) return fill(product, 0);
  const int64_t rows = left.shape[0];
  const PaddedRows in(rows, left.shape[1], kLanes);
  copy(left, in.view());
  const PaddedRows out(rows, product.shape[1], kDottedRows);
  Decoder decoder(weights, left.shape[1]);
  const int64_t rowsAtOnce = roundUp(ceilDiv(kLeftFloats, in.pitch()), kDottedRows);
  for (int64_t row = 0; row < rows; row += rowsAtOnce) {
    for (int64_t column = 0; column < product.shape[1]; column += kDottedRows) {
      dotRows(in.row(row), std::min(rowsAtOnce, rows - row), decoder.decode(column), in.pitch(),
              out.row(row) + column, out.pitch());
    }
  }
  for (int64_t row = 0; row < rows; ++row) decoder.finish(out.row(row));
  copy(out.view(), product);
}

}  // namespace zesim::sim

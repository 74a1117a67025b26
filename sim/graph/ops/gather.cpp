#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

// The result's axes are: those of the data before `axis`, of which the first `batches` are shared
// with the indices; the other axes of the indices; those of the data after `axis`.
class Gather final : public Op {
 public:
  Gather(const Site& site, size_t axis, size_t batches)
      : Op({.operands = {0, 1}, .kind = Kind::Moves, .indexedLengths = {site.input(0).shape[axis]}}),
        axis_(axis),
        batches_(batches),
        length_(site.input(0).shape[axis]) {
    const Dims axes = Dims::iota(site.result().rank());
    const size_t tail = axis + site.input(1).rank() - batches;
    indexAxes_ = axes.slice(0, batches);
    indexAxes_.append(axes.slice(axis, tail));
    sliceAxes_ = axes.slice(batches, axis);
    sliceAxes_.append(axes.from(tail));
    tail_ = tail;
  }

  [[nodiscard]] Box window(size_t operand, const Box& result) const override {
    if (operand == 1) return {result.origin.pick(indexAxes_), result.shape.pick(indexAxes_)};
    const auto around = [&](const Dims& dims, int64_t value) {
      Dims joined = dims.slice(0, axis_);
      joined.append(value);
      joined.append(dims.from(tail_));
      return joined;
    };
    return {around(result.origin, 0), around(result.shape, length_)};
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    const View& indices = operands[1].view;
    const std::vector<int64_t> positions = readIntegers(indices);
    Dims pickedAxes = Dims::iota(batches_);
    pickedAxes.append(static_cast<int64_t>(axis_));
    const View data = operands[0].view.permute(withAxesFirst(operands[0].view.rank(), pickedAxes));
    const View slices = result.view.permute(withAxesLast(result.view.rank(), sliceAxes_));
    auto next = positions.begin();
    forEachIndex(indices.shape, [&](const Dims& index) {
      const int64_t position = *next++;
      // OpenVINO gives zeros for an index outside the data.
      if (position < -length_ || position >= length_) return fill(slices.select(index), 0);
      Dims source = index.slice(0, batches_);
      source.append(position < 0 ? position + length_ : position);
      copy(data.select(source), slices.select(index));
    });
  }

 private:
  size_t axis_;
  size_t batches_;
  int64_t length_;
  size_t tail_;
  Dims indexAxes_;  // of the result
  Dims sliceAxes_;  // the others
};

}  // namespace

OpPointer makeGather(const Site& site) {
  site.expectPorts(3, 3);
  const TensorType& data = site.input(0);
  const TensorType& indices = site.input(1);
  site.expectIndices(1);
  const int64_t axis = checkedAxis(site.integer(2), data.rank());
  const int64_t stated = site.attributes().integer("batch_dims", 0);
  const int64_t batches = stated < 0 ? stated + static_cast<int64_t>(indices.rank()) : stated;
  expect(batches >= 0 && batches <= std::min(axis, static_cast<int64_t>(indices.rank())) &&
             data.shape.slice(0, batches) == indices.shape.slice(0, batches),
         "batch_dims {} does not suit data {}, indices {} and axis {}.", stated, data.shape, indices.shape,
         axis);
  Dims shape = data.shape.slice(0, axis);
  shape.append(indices.shape.from(batches));
  shape.append(data.shape.from(axis + 1));
  site.expectResult({data.element, shape});
  return std::make_unique<Gather>(site, axis, batches);
}

}  // namespace zesim::sim

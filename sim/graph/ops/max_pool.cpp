#include <limits>

#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/elementwise.h"
#include "sim/graph/ops/registry.h"
#include "sim/graph/ops/sliding_window.h"

namespace zesim::sim {
namespace {

// What both outputs share: a walk over the kernel's positions.
class Pool : public Op {
 public:
  explicit Pool(const SlidingWindow& sliding)
      : Op({.kind = Kind::Moves, .order = Order::ChannelsLast, .effort = sliding.kernel.product()}),
        sliding_(sliding) {}

  [[nodiscard]] const SlidingWindow* sliding() const override { return &sliding_; }
  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override {
    return sliding_.window(result);
  }

 protected:
  // For each position in the kernel, in row-major order, calls visit(outputs, inputs, first): the box
  // of the result for which that position is not padding, what lies there, and the index in `in` of the
  // first.
  template <typename Visit>
  void forEachTap(const Window& in, const Box& result, Visit visit) const {
    struct Tap {
      int64_t firstOutput;
      int64_t count;
      int64_t firstInput;
    };
    const Dims pads = sliding_.padsBeforeWindow(in.box(), result);
    std::vector<std::vector<Tap>> taps(pads.size());
    Dims tapCounts;
    for (size_t i = 0; i < pads.size(); ++i) {
      const int64_t stride = sliding_.strides[i];
      for (int64_t position = 0; position < sliding_.kernel[i]; ++position) {
        const int64_t offset = position * sliding_.dilations[i] - pads[i];
        const int64_t first = ceilDiv(std::max<int64_t>(-offset, 0), stride);
        const int64_t last = std::min(ceilDiv(std::max<int64_t>(in.view.shape[i + 2] - offset, 0), stride),
                                      result.shape[i + 2]);
        if (first < last) taps[i].push_back({first, last - first, first * stride + offset});
      }
      tapCounts.append(std::ssize(taps[i]));
    }
    forEachIndex(tapCounts, [&](const Dims& index) {
      Box outputs = Box::whole(result.shape);
      Dims first = outputs.origin;
      View inputs = in.view;
      for (size_t i = 0; i < index.size(); ++i) {
        const Tap& tap = taps[i][index[i]];
        outputs = outputs.along(i + 2, tap.firstOutput, tap.count);
        first[i + 2] = tap.firstInput;
        inputs.strides[i + 2] *= sliding_.strides[i];
      }
      inputs.data = in.view.at(first);
      inputs.shape = outputs.shape;
      visit(outputs, inputs, first);
    });
  }

 private:
  SlidingWindow sliding_;
};

class MaxPool final : public Pool {
 public:
  using Pool::Pool;

  void compute(std::span<const Window> operands, const Window& result) const override {
    const ElementwiseOp& maximum = findElementwise("Maximum");
    fill(result.view, std::numeric_limits<float>::lowest());
    forEachTap(operands[0], result.box(), [&](const Box& outputs, const View& inputs, const Dims& /*first*/) {
      const View peaks = result.view.crop(outputs);
      applyElementwise(maximum, peaks, inputs, peaks);
    });
  }
};

// The position of each window's first maximum, counted in the input flattened from `axis` on.
class MaxPoolIndices final : public Pool {
 public:
  MaxPoolIndices(const SlidingWindow& sliding, const Dims& shape, size_t axis)
      : Pool(sliding), flatStrides_(denseStrides(shape)) {
    std::fill_n(flatStrides_.begin(), axis, 0);
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    std::vector<double> peaks(result.view.elements());
    std::vector<int64_t> positions(peaks.size(), -1);
    const Dims resultStrides = denseStrides(result.view.shape);
    forEachTap(operands[0], result.box(), [&](const Box& outputs, const View& inputs, const Dims& first) {
      const std::vector<double> values = readReals(inputs);
      auto next = values.begin();
      forEachIndex(outputs.shape, [&](const Dims& index) {
        int64_t slot = 0;
        int64_t position = 0;
        for (size_t axis = 0; axis < index.size(); ++axis) {
          const int64_t stride = axis < 2 ? 1 : sliding()->strides[axis - 2];
          slot += (outputs.origin[axis] + index[axis]) * resultStrides[axis];
          position += (operands[0].origin[axis] + first[axis] + index[axis] * stride) * flatStrides_[axis];
        }
        if (const double value = *next++; positions[slot] < 0 || value > peaks[slot]) {
          peaks[slot] = value;
          positions[slot] = position;
        }
      });
    });
    std::ranges::replace(positions, -1, 0);
    copy(View::dense(positions.data(), ElementType::I64, result.view.shape), result.view);
  }

 private:
  Dims flatStrides_;
};

}  // namespace

OpPointer makeMaxPool(const Site& site) {
  site.expectPorts(1, 1, site.node().opset == 1 ? 1 : 2);
  const TensorType& data = site.input(0);
  require(data.element != ElementType::U64 && data.element != ElementType::Boolean, Problem::NotSimulated,
          "zesim does not pool {}.", nameOf(data.element));
  const SlidingWindow sliding = SlidingWindow::read(site, site.attributes().integers("kernel"));
  const Dims shape = sliding.resultShape(data.shape[0], data.shape[1]);
  if (site.output() == 0) {
    site.expectResult({data.element, shape});
    return std::make_unique<MaxPool>(sliding);
  }
  const bool narrow = site.attributes().choice("index_element_type", {"i64", "i32"}) == "i32";
  site.expectResult({narrow ? ElementType::I32 : ElementType::I64, shape});
  return std::make_unique<MaxPoolIndices>(sliding, data.shape,
                                          checkedAxis(site.attributes().integer("axis", 0), data.rank()));
}

}  // namespace zesim::sim

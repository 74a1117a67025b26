#include "sim/graph/compute/convolve.h"
#include "sim/graph/ops/registry.h"
#include "sim/graph/ops/sliding_window.h"

namespace zesim::sim {
namespace {

// How the weights divide the channels. Without groups they lack the axis for them.
struct Filters {
  Dims shape;
  bool hasGroups;
  bool isTransposed;  // its inputs come before its outputs

  static Filters read(const Site& site, bool isTransposed) {
    site.expectFloat(0);
    site.expectSameType(1, 0);
    const Dims& data = site.input(0).shape;
    const Filters filters{site.input(1).shape, site.node().type.starts_with("Group"), isTransposed};
    expect(data.size() >= 2 && filters.shape.size() == data.size() + filters.first() &&
               filters.groups() * filters.inputs() == data[1],
           "Weights of the dimensions {} do not suit an input of {}.", filters.shape, data);
    return filters;
  }

  [[nodiscard]] size_t first() const { return hasGroups ? 1 : 0; }
  [[nodiscard]] size_t outputAxis() const { return first() + (isTransposed ? 1 : 0); }
  [[nodiscard]] int64_t groups() const { return hasGroups ? shape[0] : 1; }
  [[nodiscard]] int64_t outputs() const { return shape[outputAxis()]; }
  [[nodiscard]] int64_t inputs() const { return shape[first() + (isTransposed ? 0 : 1)]; }
  [[nodiscard]] Dims kernel() const { return shape.from(first() + 2); }
  // Whether each channel of the result has a group of its own.
  [[nodiscard]] bool isPerChannel() const { return groups() > 1 && outputs() == 1; }

  [[nodiscard]] Op::Traits traits() const {
    Op::Traits traits{
        .operands = {0, 1}, .order = Op::Order::ChannelsLast, .effort = inputs() * kernel().product()};
    if (groups() > 1 && !isPerChannel()) traits.wholeAxes = {1};
    if (groups() > 1 && outputs() * inputs() > 1)
      traits.notModelled = "it becomes a convolution for each group";
    if (isTransposed) traits.notModelled = "it becomes a convolution over an upsampled input";
    return traits;
  }

  [[nodiscard]] Box window(const Box& result) const {
    if (groups() > 1 && !isPerChannel()) return Box::whole(shape);
    return Box::whole(shape).along(isPerChannel() ? 0 : outputAxis(), result.origin[1], result.shape[1]);
  }
  [[nodiscard]] Box withInputChannels(const Box& window, const Box& result) const {
    return isPerChannel() ? window.along(1, result.origin[1] * inputs(), result.shape[1] * inputs())
                          : window.along(1, 0, groups() * inputs());
  }

  // As convolve() takes them.
  [[nodiscard]] View arrange(const View& window) const {
    View weights = hasGroups ? window : window.unsqueeze(0);
    if (!isTransposed) return weights;
    for (size_t axis = 3; axis < weights.rank(); ++axis) weights = weights.reverse(axis);
    return weights.permute(Dims::iota(weights.rank()).with(1, 2).with(2, 1));
  }
};

class Convolution final : public Op {
 public:
  Convolution(const Site& site, const Filters& filters, const SlidingWindow& sliding)
      : Op(filters.traits()), filters_(filters), sliding_(sliding), multiplier_(site.isConstant(1)) {
    site.expectResult({site.input(0).element,
                       sliding.resultShape(site.input(0).shape[0], filters.groups() * filters.outputs())});
  }

  [[nodiscard]] const SlidingWindow* sliding() const override { return &sliding_; }

  [[nodiscard]] Box window(size_t operand, const Box& result) const override {
    return operand == 1 ? filters_.window(result)
                        : filters_.withInputChannels(sliding_.window(result), result);
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    const ConvolutionSteps steps{sliding_.strides, sliding_.dilations,
                                 sliding_.padsBeforeWindow(operands[0].box(), result.box()),
                                 sliding_.spreads};
    for (int64_t item = 0; item < result.view.shape[0]; ++item) {
      convolve(multiplier_, operands[0].view.select({item}), filters_.arrange(operands[1].view),
               result.view.select({item}), steps);
    }
  }

 private:
  Filters filters_;
  SlidingWindow sliding_;
  Multiplier multiplier_;
};

}  // namespace

OpPointer makeConvolution(const Site& site) {
  site.expectPorts(2, 2);
  const Filters filters = Filters::read(site, false);
  const SlidingWindow sliding = SlidingWindow::read(site, filters.kernel());
  // OpenVINO ignores negative pads when it works out the result's shape.
  const auto isNegative = [](int64_t pad) { return pad < 0; };
  require(std::ranges::none_of(sliding.padsBefore, isNegative) &&
              std::ranges::none_of(sliding.padsAfter, isNegative),
          Problem::NotSimulated, "zesim does not compute a convolution with negative pads.");
  return std::make_unique<Convolution>(site, filters, sliding);
}

OpPointer makeTransposedConvolution(const Site& site) {
  site.expectPorts(2, 3);
  const Filters filters = Filters::read(site, true);
  return std::make_unique<Convolution>(site, filters, SlidingWindow::readTransposed(site, filters.kernel()));
}

}  // namespace zesim::sim

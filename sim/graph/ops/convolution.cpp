#include "sim/graph/compute/matrix.h"
#include "sim/graph/ops/registry.h"
#include "sim/graph/ops/sliding_window.h"

namespace zesim::sim {
namespace {

class Convolution final : public Op {
 public:
  Convolution(const Site& site, const SlidingWindow& sliding)
      : Op({.operands = {0, 1},
            .order = Order::ChannelsLast,
            .effort = site.input(1).shape.from(1).product()}),
        sliding_(sliding),
        weights_(site.input(1).shape),
        convolver_(site.isConstant(1)) {}

  [[nodiscard]] const SlidingWindow* sliding() const override { return &sliding_; }

  [[nodiscard]] Box window(size_t operand, const Box& result) const override {
    if (operand == 1) return Box::whole(weights_).along(0, result.origin[1], result.shape[1]);
    return sliding_.window(result).along(1, 0, weights_[1]);
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    const Dims pads = sliding_.padsBeforeWindow(operands[0].box(), result.box());
    for (int64_t item = 0; item < result.view.shape[0]; ++item) {
      convolver_.run(operands[0].view.select({item}), operands[1].view, result.view.select({item}),
                     sliding_.strides, sliding_.dilations, pads);
    }
  }

 private:
  SlidingWindow sliding_;
  Dims weights_;
  Convolver convolver_;
};

}  // namespace

OpPointer makeConvolution(const Site& site) {
  site.expectPorts(2, 2);
  site.expectFloat(0);
  site.expectSameType(1, 0);
  const Dims& data = site.input(0).shape;
  const Dims& weights = site.input(1).shape;
  expect(weights.size() == data.size() && data.size() >= 2 && weights[1] == data[1],
         "Weights of the dimensions {} do not suit an input of {}.", weights, data);
  const SlidingWindow sliding = SlidingWindow::read(site, weights.from(2));
  site.expectResult({site.input(0).element, sliding.resultShape(data[0], weights[0])});
  return std::make_unique<Convolution>(site, sliding);
}

}  // namespace zesim::sim

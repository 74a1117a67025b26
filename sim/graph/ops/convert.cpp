#include "sim/graph/ops/convert.h"

#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

class Copy final : public Op {
 public:
  using Op::Op;
  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override { return result; }
  void compute(std::span<const Window> operands, const Window& result) const override {
    copy(operands[0].view, result.view);
  }
};

}  // namespace

OpPointer makeCopy(Op::Kind kind, Op::Order order) {
  return std::make_unique<Copy>(Op::Traits{.kind = kind, .order = order});
}

OpPointer makeConvert(const Site& site) {
  site.expectPorts(1, 1);
  const std::string& destination = site.attributes().text("destination_type");
  const ElementType from = site.input(0).element;
  const ElementType to = site.result().element;
  expect(parseElementType(destination) == to, "It converts to {}, but its output port says {}.", destination,
         nameOf(to));
  site.expectResult({to, site.input(0).shape});
  // Every op reads floats of any width, so fp16 weights stay as small as they came.
  const bool widens = from == to || (isFloat(from) && isFloat(to) && sizeOf(from) < sizeOf(to));
  return makeCopy(widens ? Op::Kind::Keeps : Op::Kind::Computes, Op::Order::LikeOperands);
}

}  // namespace zesim::sim

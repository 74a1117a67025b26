#include "sim/graph/plan/passes/dequantize.h"

#include "sim/graph/ops/weighted_rows.h"

namespace zesim::sim {
namespace {

class Matcher {
 public:
  explicit Matcher(const Dataflow& flow) : flow_(flow), producers_(flow) {}

  void rewrite(FlowStep& product) const {
    const Dims& matrix = typeOf(product.operands[1]).shape;
    TensorId weights = producers_.beforeRecasts(product.operands[1]);
    std::vector<TensorId> corrections;
    if (peel("Multiply", weights, corrections)) peel("Subtract", weights, corrections);
    const FlowStep* conversion = producers_.find(weights, "Convert");
    if (conversion == nullptr) return;
    weights = conversion->operands[0];
    const TensorType& type = typeOf(weights);
    const bool hasRows = (type.rank() == 2 || type.rank() == 3) && type.shape[0] == matrix[0];
    // Wider elements would lose bits on the way.
    const bool isExact = isPacked(type.element) || sizeOf(type.element) == 1;
    if (!isExact || !hasRows || type.stored().rank() != type.rank()) return;
    if (isPacked(type.element)) {
      const FlowStep* unpacking = producers_.find(weights, "Unpack");
      if (unpacking == nullptr) return;
      weights = unpacking->operands[0];
    }
    product.operands[1] = weights;
    std::vector<Dims> shapes;
    shapes.reserve(corrections.size());
    for (const TensorId id : corrections) shapes.push_back(typeOf(product.operands.emplace_back(id)).shape);
    product.op = std::make_shared<WeightedRows>(typeOf(product.operands[0]).shape, type, shapes);
  }

  // Only the rows that are picked need converting, and bytes convert exactly.
  void skipConversion(FlowStep& gather) const {
    const FlowStep* conversion = producers_.find(gather.operands[0], "Convert");
    if (conversion == nullptr || !isFloat(typeOf(gather.result).element)) return;
    const ElementType stored = typeOf(conversion->operands[0]).element;
    if (stored == ElementType::I8 || stored == ElementType::U8) gather.operands[0] = conversion->operands[0];
  }

 private:
  [[nodiscard]] const TensorType& typeOf(TensorId id) const { return flow_.tensors[id].type; }

  // If `weights` comes from that op, and its second input has one value for each row or group, goes to its
  // first.
  bool peel(std::string_view op, TensorId& weights, std::vector<TensorId>& corrections) const {
    const FlowStep* step = producers_.find(weights, op);
    if (step == nullptr ||
        step->node->attributes.choice("auto_broadcast", {"numpy", "none", "explicit", "pdpd"}) != "numpy")
      return false;
    const Dims& shape = typeOf(weights).shape;
    const Dims& correction = typeOf(step->operands[1]).shape;
    const TensorId inner = producers_.beforeRecasts(step->operands[0]);
    if (typeOf(inner).shape != shape || typeOf(step->operands[0]).shape != shape ||
        (!correction.empty() && correction.back() != 1))
      return false;
    corrections.push_back(step->operands[1]);
    weights = inner;
    return true;
  }

  const Dataflow& flow_;
  Producers producers_;
};

}  // namespace

void fuseDequantization(Dataflow& flow) {
  const Matcher matcher(flow);
  for (FlowStep& step : flow.steps) {
    if (dynamic_cast<const WeightedRows*>(step.op.get()) != nullptr) matcher.rewrite(step);
    if (step.op && step.node->type == "Gather") matcher.skipConversion(step);
  }
}

}  // namespace zesim::sim

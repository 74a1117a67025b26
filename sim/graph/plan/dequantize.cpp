#include "sim/graph/plan/dequantize.h"

#include "sim/graph/ops/weighted_rows.h"

namespace zesim::sim {
namespace {

class Matcher {
 public:
  explicit Matcher(const Dataflow& flow) : flow_(flow), producers_(flow.tensors.size()) {
    for (const Step& step : flow.steps) producers_[step.result] = step.op ? &step : nullptr;
  }

  void rewrite(Step& product) const {
    const Dims& matrix = typeOf(product.operands[1]).shape;
    TensorId weights = beforeRecasts(product.operands[1]);
    std::vector<TensorId> corrections;
    if (peel("Multiply", weights, corrections)) peel("Subtract", weights, corrections);
    const Step* conversion = producer(weights, "Convert");
    if (conversion == nullptr) return;
    weights = conversion->operands[0];
    const TensorType& type = typeOf(weights);
    const bool hasRows = (type.rank() == 2 || type.rank() == 3) && type.shape[0] == matrix[0];
    if (!hasRows || type.stored().rank() != type.rank()) return;
    if (isPacked(type.element)) {
      const Step* unpacking = producer(weights, "Unpack");
      if (unpacking == nullptr) return;
      weights = unpacking->operands[0];
    }
    product.operands[1] = weights;
    std::vector<Dims> shapes;
    for (const TensorId id : corrections) shapes.push_back(typeOf(product.operands.emplace_back(id)).shape);
    product.op = std::make_shared<WeightedRows>(typeOf(product.operands[0]).shape, type, shapes);
  }

 private:
  [[nodiscard]] const TensorType& typeOf(TensorId id) const { return flow_.tensors[id].type; }
  [[nodiscard]] const Step* producer(TensorId id, std::string_view type) const {
    return producers_[id] != nullptr && producers_[id]->node->type == type ? producers_[id] : nullptr;
  }

  // Goes back over what changes no value.
  [[nodiscard]] TensorId beforeRecasts(TensorId id) const {
    const Step* step = producers_[id];
    const bool recasts = step != nullptr && (step->op->traits().kind == Op::Kind::Keeps ||
                                             step->op->traits().kind == Op::Kind::Reshapes);
    return recasts ? beforeRecasts(step->operands[0]) : id;
  }

  // If `weights` comes from that op, and its second input has one value for each row or group, goes to its
  // first.
  bool peel(std::string_view op, TensorId& weights, std::vector<TensorId>& corrections) const {
    const Step* step = producer(weights, op);
    if (step == nullptr ||
        step->node->attributes.choice("auto_broadcast", {"numpy", "none", "explicit", "pdpd"}) != "numpy")
      return false;
    const Dims& shape = typeOf(weights).shape;
    const Dims& correction = typeOf(step->operands[1]).shape;
    const TensorId inner = beforeRecasts(step->operands[0]);
    if (typeOf(inner).shape != shape || typeOf(step->operands[0]).shape != shape ||
        (!correction.empty() && correction.back() != 1))
      return false;
    corrections.push_back(step->operands[1]);
    weights = inner;
    return true;
  }

  const Dataflow& flow_;
  std::vector<const Step*> producers_;
};

}  // namespace

void fuseDequantization(Dataflow& flow) {
  const Matcher matcher(flow);
  for (Step& step : flow.steps) {
    if (dynamic_cast<const WeightedRows*>(step.op.get()) != nullptr) matcher.rewrite(step);
  }
}

}  // namespace zesim::sim

#include "sim/graph/ir/model.h"

namespace zesim::sim {

TensorType TensorType::stored() const {
  if (!isPacked(element)) return *this;
  const bool hasWholeRows = rank() > 0 && shape.back() % 2 == 0;
  return {ElementType::U8,
          hasWholeRows ? shape.with(rank() - 1, shape.back() / 2) : Dims{ceilDiv(shape.product(), 2)}};
}

std::string toString(const TensorType& type) { return fmt::format("{}{}", nameOf(type.element), type.shape); }

std::string opName(const LayerLabel& label) {
  return label.opset == 0 ? label.type : fmt::format("{}-{}", label.type, label.opset);
}

}  // namespace zesim::sim

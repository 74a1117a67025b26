#include "sim/graph/ir/model.h"

namespace zesim::sim {

std::string toString(const TensorType& type) { return fmt::format("{}{}", nameOf(type.element), type.shape); }

std::string opName(const LayerLabel& label) {
  return label.opset == 0 ? label.type : fmt::format("{}-{}", label.type, label.opset);
}

}  // namespace zesim::sim

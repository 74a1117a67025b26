#include "sim/graph/ir/model.h"

#include <fmt/ranges.h>

#include "sim/core/text/text.h"

namespace zesim::sim {

TensorType TensorType::stored() const {
  return {isPacked(element) ? ElementType::U8 : element, storedShape(element, shape)};
}

std::string toString(const TensorType& type) { return fmt::format("{}{}", nameOf(type.element), type.shape); }

std::string listByOp(const std::vector<LayerLabel>& labels) {
  std::map<std::string, std::vector<const LayerLabel*>> byOp;
  for (const LayerLabel& label : labels) byOp[opName(label)].push_back(&label);
  std::vector<std::string> names;
  for (const auto& [op, layers] : byOp) {
    const std::string others = layers.size() > 1 ? fmt::format(" and {} more", layers.size() - 1) : "";
    names.push_back(fmt::format("{} (layer '{}'{})", op, layers[0]->name, others));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string opName(const LayerLabel& label) {
  return label.opset == 0 ? label.type : fmt::format("{}-{}", label.type, label.opset);
}

bool Node::hasOpenAxes() const {
  return std::ranges::any_of(outputs, [](const Port& port) { return !port.openAxes.empty(); });
}

bool Model::isBounded() const {
  return std::ranges::any_of(
      nodes, [](const Node& node) { return std::ranges::any_of(node.outputs, &Port::isBounded); });
}

std::optional<size_t> firstOpenAxis(const Node& input) {
  const std::vector<std::string> dimensions = split(input.attributes.text("shape"), ',');
  const auto open = std::ranges::find_if(dimensions, [](const std::string& text) {
    return text == "?" || text == "-1" || text.ends_with("..") || text.ends_with("..-1") ||
           text.ends_with("..?");
  });
  return open == dimensions.end() ? std::nullopt : std::optional<size_t>(open - dimensions.begin());
}

std::vector<bool> findVarying(const Model& model) {
  std::vector<bool> varies(model.nodes.size());
  for (const size_t i : model.order) {
    const Node& node = model.nodes[i];
    const bool readsVarying =
        std::ranges::any_of(node.inputs, [&](const Source& source) { return varies[source.node]; });
    varies[i] =
        node.type == "Parameter" || node.type == "ReadValue" || (readsVarying && node.type != "ShapeOf");
  }
  return varies;
}

}  // namespace zesim::sim

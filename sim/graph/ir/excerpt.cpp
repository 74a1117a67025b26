#include "sim/graph/ir/excerpt.h"

#include <fmt/ranges.h>

#include <pugixml.hpp>
#include <sstream>

namespace zesim::sim {
namespace {

void set(pugi::xml_node element, const char* name, const auto& value) {
  element.remove_attribute(name);
  element.append_attribute(name) = fmt::format("{}", value).c_str();
}

pugi::xml_node layersOf(const pugi::xml_document& document) { return document.child("net").child("layers"); }

// A Parameter, a Const or a Result.
pugi::xml_node addPlainLayer(const pugi::xml_document& document, size_t id, std::string_view kind,
                             const TensorType& type) {
  pugi::xml_node layer = layersOf(document).append_child("layer");
  set(layer, "id", id);
  set(layer, "name", fmt::format("zesim {} {}", kind, id));
  set(layer, "type", kind);
  set(layer, "version", "opset1");
  if (kind != "Result") {
    set(layer.append_child("data"), "shape", fmt::format("{}", fmt::join(type.shape, ",")));
    set(layer.child("data"), "element_type", nameOf(type.element));
  }
  pugi::xml_node port = layer.append_child(kind == "Result" ? "input" : "output").append_child("port");
  set(port, "id", 0);
  set(port, "precision", nameOf(type.element));
  for (const int64_t length : type.shape) port.append_child("dim").text() = length;
  return layer;
}

void connect(const pugi::xml_document& document, const ExcerptWriter::End& from,
             const ExcerptWriter::End& to) {
  const pugi::xml_node edge = document.child("net").child("edges").append_child("edge");
  set(edge, "from-layer", from.layer);
  set(edge, "from-port", from.port);
  set(edge, "to-layer", to.layer);
  set(edge, "to-port", to.port);
}

}  // namespace

ExcerptWriter::ExcerptWriter(const Model& model)
    : weights_(model.weights), document_(std::make_shared<pugi::xml_document>()) {
  document_->load_string(R"(<net name="excerpt" version="11"><layers/><edges/></net>)");
}

size_t ExcerptWriter::appendWeights(Bytes data) {
  constexpr int64_t kAlignment = 64;
  const size_t offset = roundUp(std::ssize(excerpt_.weights), kAlignment);
  excerpt_.weights.resize(offset);
  excerpt_.weights.insert(excerpt_.weights.end(), data.begin(), data.end());
  return offset;
}

ExcerptWriter::End ExcerptWriter::addInput(const TensorType& type) {
  addPlainLayer(*document_, layers_, "Parameter", type);
  excerpt_.inputs.push_back(type);
  return {layers_++, "0"};
}

ExcerptWriter::End ExcerptWriter::addConstant(const TensorType& type, Bytes data) {
  const pugi::xml_node attributes = addPlainLayer(*document_, layers_, "Const", type).child("data");
  set(attributes, "offset", appendWeights(data));
  set(attributes, "size", data.size());
  return {layers_++, "0"};
}

std::vector<ExcerptWriter::End> ExcerptWriter::addLayer(const Node& node, const std::vector<End>& inputs) {
  const pugi::xml_node layer = layersOf(*document_).append_copy(pugi::xml_node(node.element));
  const size_t id = layers_++;
  set(layer, "id", id);
  for (const pugi::xpath_node& constant :
       layer.select_nodes("descendant-or-self::layer[@type='Const']/data")) {
    const size_t offset = constant.node().attribute("offset").as_ullong();
    const size_t size = constant.node().attribute("size").as_ullong();
    require(offset <= weights_.size() && size <= weights_.size() - offset, Problem::BadModel,
            "A constant in the body of layer '{}' lies outside the weights.", node.name);
    set(constant.node(), "offset", appendWeights(weights_.subspan(offset, size)));
  }
  auto next = inputs.begin();
  for (const pugi::xml_node port : layer.child("input").children("port"))
    connect(*document_, *next++, {id, port.attribute("id").value()});
  std::vector<End> outputs;
  for (const pugi::xml_node port : layer.child("output").children("port"))
    outputs.push_back({id, port.attribute("id").value()});
  return outputs;
}

void ExcerptWriter::addOutput(const End& from, const TensorType& type) {
  addPlainLayer(*document_, layers_, "Result", type);
  connect(*document_, from, {layers_++, "0"});
  excerpt_.outputs.push_back(type);
}

Excerpt ExcerptWriter::finish() {
  std::ostringstream text;
  document_->save(text, "", pugi::format_raw);
  excerpt_.xml = text.str();
  return std::move(excerpt_);
}

}  // namespace zesim::sim

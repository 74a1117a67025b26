#include <fmt/ranges.h>

#include <pugixml.hpp>
#include <sstream>

#include "checks.h"
#include "zesim/model.h"

namespace zesim {
namespace {

// In the order of Type.
constexpr std::array kPrecisions = {"BOOL", "U8",  "I8",   "U16",  "I16",  "U32", "I32",
                                    "U64",  "I64", "BF16", "FP16", "FP32", "FP64"};

pugi::xml_node addPort(pugi::xml_node side, int id, const ModelBuilder::Tensor& tensor) {
  pugi::xml_node port = side.append_child("port");
  port.append_attribute("id") = id;
  port.append_attribute("precision") = kPrecisions[static_cast<size_t>(tensor.type)];
  for (const int64_t length : tensor.shape) port.append_child("dim").text() = length;
  return port;
}

// In a list of tensor names, a comma separates.
std::string escapeCommas(std::string_view name) {
  std::string escaped;
  for (const char letter : name) escaped += letter == ',' ? std::string("\\,") : std::string(1, letter);
  return escaped;
}

ModelBuilder::Attributes declaration(const ModelBuilder::Tensor& tensor) {
  std::vector<std::string> lengths;
  for (const int64_t length : tensor.shape) lengths.push_back(length == -1 ? "?" : std::to_string(length));
  return {{"element_type", std::string(nameOf(tensor.type))},
          {"shape", fmt::format("{}", fmt::join(lengths, ","))}};
}

}  // namespace

std::vector<ModelBuilder::Port> ModelBuilder::layerWith(const std::string& name, const std::string& op,
                                                        const std::vector<Port>& inputs,
                                                        const std::vector<Tensor>& results,
                                                        const Attributes& attributes) {
  const int id = layerCount_++;
  const size_t dash = op.find('-');
  pugi::xml_document document;
  pugi::xml_node layer = document.append_child("layer");
  layer.append_attribute("id") = id;
  layer.append_attribute("name") = name.c_str();
  layer.append_attribute("type") = op.substr(0, dash).c_str();
  layer.append_attribute("version") =
      ("opset" + (dash == std::string::npos ? "1" : op.substr(dash + 1))).c_str();
  pugi::xml_node data = layer.append_child("data");
  for (const auto& [key, value] : attributes) data.append_attribute(key.c_str()) = value.c_str();

  int portId = 0;
  const pugi::xml_node inputSide = inputs.empty() ? pugi::xml_node() : layer.append_child("input");
  for (const Port& input : inputs) {
    edges_ += fmt::format("<edge from-layer=\"{}\" from-port=\"{}\" to-layer=\"{}\" to-port=\"{}\"/>\n",
                          input.layer, input.id, id, portId);
    addPort(inputSide, portId++, input);
  }
  std::vector<Port> ports;
  const pugi::xml_node outputSide = results.empty() ? pugi::xml_node() : layer.append_child("output");
  for (const Tensor& result : results) {
    const std::string tensor = ports.empty() ? name : fmt::format("{}.{}", name, ports.size());
    addPort(outputSide, portId, result).append_attribute("names") =
        escapeCommas(tensor + tensorSuffix_).c_str();
    ports.push_back({result, id, portId++});
  }
  std::ostringstream text;
  layer.print(text, "", pugi::format_raw);
  layers_ += text.str() + '\n';
  return ports;
}

ModelBuilder::Port ModelBuilder::layer(const std::string& name, const std::string& op,
                                       const std::vector<Port>& inputs, const Shape& shape,
                                       const Attributes& attributes) {
  detail::require(!inputs.empty(), "Layer '{}' has no input to take its type from.", name);
  return layerWith(name, op, inputs, {{inputs[0].type, shape}}, attributes)[0];
}

ModelBuilder::Port ModelBuilder::input(const std::string& name, Type type, const Shape& shape) {
  return layerWith(name, "Parameter", {}, {{type, shape}}, declaration({type, shape}))[0];
}

ModelBuilder::Port ModelBuilder::boundedInput(const std::string& name, Type type, const Shape& lowest,
                                              const Shape& highest) {
  const auto isRange = [](int64_t least, int64_t most) { return 0 <= least && least <= most; };
  detail::require(std::ranges::equal(lowest, highest, isRange), "{} and {} are not the bounds of a shape.",
                  lowest, highest);
  Tensor tensor{type, highest};
  std::vector<std::string> lengths;
  for (size_t axis = 0; axis < highest.size(); ++axis) {
    if (lowest[axis] < highest[axis]) tensor.shape[axis] = -1;
    lengths.push_back(tensor.shape[axis] == -1 ? fmt::format("{}..{}", lowest[axis], highest[axis])
                                               : std::to_string(highest[axis]));
  }
  Attributes attributes = declaration(tensor);
  attributes["shape"] = fmt::format("{}", fmt::join(lengths, ","));
  return layerWith(name, "Parameter", {}, {tensor}, attributes)[0];
}

ModelBuilder::Port ModelBuilder::addConstant(const Tensor& tensor, const void* values, Type type,
                                             size_t count) {
  detail::require(std::cmp_equal(count, elementsOf(tensor.shape)),
                  "A constant of shape {} cannot hold {} values.", tensor.shape, count);
  std::string bytes(count * sizeOf(tensor.type), '\0');
  convert(values, type, bytes.data(), tensor.type, count);
  // A reader may use a constant where it lies.
  weights_.resize((weights_.size() + 7) / 8 * 8);
  Attributes attributes = declaration(tensor);
  attributes.insert({{"offset", std::to_string(weights_.size())}, {"size", std::to_string(bytes.size())}});
  weights_ += bytes;
  return layerWith(fmt::format("constant{}", layerCount_), "Const", {}, {tensor}, attributes)[0];
}

void ModelBuilder::output(const std::string& name, const Port& port) {
  layerWith(name, "Result", {port}, {});
}

Model ModelBuilder::build() const {
  return {
      fmt::format("<net name=\"model\" version=\"11\">\n<layers>\n{}</layers>\n<edges>\n{}</edges>\n</net>\n",
                  layers_, edges_),
      weights_};
}

}  // namespace zesim

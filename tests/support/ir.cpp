#include "tests/support/ir.h"

#include <fmt/format.h>

#include <map>

namespace zesim::test {
namespace {

std::string portXml(int id, const std::string& type, const Shape& shape, const std::string& names = "") {
  static const std::map<std::string, std::string> precisions = {
      {"f16", "FP16"}, {"f32", "FP32"}, {"i64", "I64"},     {"i32", "I32"},
      {"i8", "I8"},    {"u8", "U8"},    {"boolean", "BOOL"}};
  std::string dims;
  for (const int64_t length : shape) dims += fmt::format("<dim>{}</dim>", length);
  return fmt::format(R"(<port id="{}" precision="{}" names="{}">{}</port>)", id, precisions.at(type), names,
                     dims);
}

std::string declaration(const std::string& type, const Shape& shape) {
  return fmt::format(R"(element_type="{}" shape="{}")", type, fmt::join(shape, ","));
}

}  // namespace

Ir::Port Ir::addLayer(const std::string& name, const std::string& op, const std::vector<Port>& inputs,
                      const std::string& attributes, const std::string& type, const Shape& shape) {
  Port output{layerCount_++, 0, type, shape};
  const size_t dash = op.find('-');
  layers_ += fmt::format(R"(<layer id="{}" name="{}" type="{}" version="opset{}"><data {}/><input>)",
                         output.layer, name, op.substr(0, dash),
                         dash == std::string::npos ? "1" : op.substr(dash + 1), attributes);
  for (const Port& input : inputs) {
    edges_ += fmt::format("<edge from-layer=\"{}\" from-port=\"{}\" to-layer=\"{}\" to-port=\"{}\"/>\n",
                          input.layer, input.id, output.layer, output.id);
    layers_ += portXml(output.id++, input.type, input.shape);
  }
  layers_ += "</input>";
  if (op != "Result") layers_ += "<output>" + portXml(output.id, type, shape, name + "_tensor") + "</output>";
  layers_ += "</layer>\n";
  return output;
}

Ir::Port Ir::parameter(const std::string& name, const std::string& type, const Shape& shape) {
  return addLayer(name, "Parameter", {}, declaration(type, shape), type, shape);
}

Ir::Port Ir::constantOf(const std::string& type, const Shape& shape, const std::string& bytes) {
  const std::string attributes =
      fmt::format(R"({} offset="{}" size="{}")", declaration(type, shape), weights_.size(), bytes.size());
  weights_ += bytes;
  return addLayer(fmt::format("constant{}", layerCount_), "Const", {}, attributes, type, shape);
}

Ir::Port Ir::op(const std::string& name, const std::string& op, const std::vector<Port>& inputs,
                const Shape& shape, const std::string& attributes) {
  return addLayer(name, op, inputs, attributes, op.starts_with("ShapeOf") ? "i64" : inputs.at(0).type, shape);
}

void Ir::result(const std::string& name, const Port& input) {
  addLayer(name, "Result", {input}, "", input.type, {});
}

std::string Ir::xml(int version) const {
  return fmt::format(
      "<net name=\"test\" version=\"{}\">\n<layers>\n{}</layers>\n<edges>\n{}</edges>\n</net>\n", version,
      layers_, edges_);
}

Ir addition(const std::string& type, const Shape& shape) {
  Ir ir;
  const Ir::Port a = ir.parameter("a", type, shape);
  const Ir::Port b = ir.parameter("b", type, shape);
  ir.result("out", ir.op("sum", "Add", {a, b}, shape));
  return ir;
}

Ir upscaler(int64_t channels, int64_t height, int64_t width, const std::string& mode) {
  Ir ir;
  const Ir::Port image = ir.parameter("image", "f32", {1, 8, height, width});
  const Ir::Port weights = ir.constant("f32", {channels, 8, 3, 3}, std::vector<float>(channels * 8 * 9));
  const Ir::Port features = ir.op("features", "Convolution", {image, weights}, {1, channels, height, width},
                                  R"(pads_begin="1,1" pads_end="1,1")");
  ir.result("out", ir.op("upscale", "DepthToSpace", {features}, {1, channels / 4, 2 * height, 2 * width},
                         fmt::format(R"(mode="{}" block_size="2")", mode)));
  return ir;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace zesim::test

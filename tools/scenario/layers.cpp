// Layers written inline: for each op, its shape, its IR and its reference.

#include <cmath>

#include "tools/scenario/network.h"
#include "tools/scenario/reference.h"

namespace zesim::scenario {
namespace {

using Port = ModelBuilder::Port;
using Ports = std::vector<Port>;
using Operands = std::vector<const Tensor*>;

struct Layer {
  std::string name;
  std::string op;  // with its opset
  Type type;
  Shape shape;
  std::vector<size_t> inputs;
  ModelBuilder::Attributes attributes;
  // For an op whose IR needs more than its inputs and attributes.
  std::function<Port(ModelBuilder&, const Layer&, Ports)> write;
  // Empty for a Parameter.
  std::function<void(const Operands&, Tensor&)> compute;
};

using Shapes = std::vector<Shape>;

std::string twice(int64_t value) { return fmt::format("{0},{0}", value); }

auto withConstant(const Shape& integers) {
  return [integers](ModelBuilder& ir, const Layer& layer, const Ports& in) {
    return ir.layer(layer.name, layer.op, {in[0], ir.integers(integers)}, layer.shape, layer.attributes);
  };
}

const Shape& imageOf(const Field& field, const Shapes& in) {
  field.require(in[0].size() == 4, "The input must have 4 axes, but its shape is {}.", in[0]);
  return in[0];
}

size_t axisOf(const Field& field, const Shape& shape) {
  const int64_t axis = field.at("axis").integer();
  field.at("axis").require(axis < std::ssize(shape), "The input, of shape {}, has no axis {}.", shape, axis);
  return axis;
}

void parameter(const Field& field, const Shapes& /*in*/, Layer& layer) {
  layer.shape = field.at("shape").integers(-1);
  layer.write = [](ModelBuilder& ir, const Layer& self, const Ports&) {
    return ir.input(self.name, self.type, self.shape);
  };
}

void constant(const Field& field, const Shapes& /*in*/, Layer& layer) {
  layer.shape = field.at("shape").integers();
  const auto make = [values = field.find("values"), layer] {
    return Tensor::read(values, layer.type, layer.shape, layer.name);
  };
  layer.write = [make](ModelBuilder& ir, const Layer& self, const Ports&) {
    return ir.constant(self.type, self.shape, make().values);
  };
  layer.compute = [make](const Operands&, Tensor& out) { out = make(); };
}

template <auto Function>
void elementwise(const Field& field, const Shapes& in, Layer& layer) {
  const bool firstLeads = in.front().size() >= in.back().size();
  layer.shape = firstLeads ? in.front() : in.back();
  const Shape& other = firstLeads ? in.back() : in.front();
  for (size_t i = 1; i <= other.size(); ++i) {
    int64_t& length = layer.shape[layer.shape.size() - i];
    const int64_t otherLength = other[other.size() - i];
    field.require(length == otherLength || length == 1 || otherLength == 1,
                  "The shapes {} and {} do not broadcast.", in.front(), in.back());
    if (length == 1) length = otherLength;
  }
  layer.compute = [](const Operands& x, Tensor& out) {
    reference::elementwise(*x.front(), *x.back(), Function, out);
  };
}

double add(double a, double b) { return a + b; }
double subtract(double a, double b) { return a - b; }
double multiply(double a, double b) { return a * b; }
double relu(double a, double /*same*/) { return std::max(a, 0.0); }

void matMul(const Field& field, const Shapes& in, Layer& layer) {
  field.require(in[0].size() == 2 && in[1].size() == 2 && in[0][1] == in[1][0],
                "The shapes {} and {} are not those of matrices that can be multiplied.", in[0], in[1]);
  layer.shape = {in[0][0], in[1][1]};
  layer.attributes = {{"transpose_a", "false"}, {"transpose_b", "false"}};
  layer.compute = [](const Operands& x, Tensor& out) { reference::matMul(*x[0], *x[1], out); };
}

void convolution(const Field& field, const Shapes& in, Layer& layer) {
  layer.shape = imageOf(field, in);
  layer.shape[1] = field.at("channels").integer(1);
  const int64_t kernel = field.at("kernel").integer(1);
  field.at("kernel").require(kernel % 2 == 1, "The kernel must be odd, so that the image keeps its size.");
  const Shape filters = {layer.shape[1], in[0][1], kernel, kernel};
  field.requirePlayable(filters);
  const auto weights = [filters, layer] { return Tensor::random(layer.type, filters, layer.name); };
  layer.attributes = {{"strides", "1,1"},
                      {"dilations", "1,1"},
                      {"auto_pad", "explicit"},
                      {"pads_begin", twice(kernel / 2)},
                      {"pads_end", twice(kernel / 2)}};
  layer.write = [=](ModelBuilder& ir, const Layer& self, const Ports& x) {
    return ir.layer(self.name, self.op, {x[0], ir.constant(self.type, filters, weights().values)}, self.shape,
                    self.attributes);
  };
  layer.compute = [=](const Operands& x, Tensor& out) { reference::convolution(*x[0], weights(), out); };
}

void maxPool(const Field& field, const Shapes& in, Layer& layer) {
  const Shape& image = imageOf(field, in);
  const int64_t kernel = field.at("kernel").integer(1);
  field.require(kernel <= std::min(image[2], image[3]), "The kernel is larger than the image, of shape {}.",
                image);
  layer.shape = {image[0], image[1], image[2] / kernel, image[3] / kernel};
  layer.attributes = {{"kernel", twice(kernel)}, {"strides", twice(kernel)}, {"pads_begin", "0,0"},
                      {"pads_end", "0,0"},       {"rounding_type", "floor"}, {"auto_pad", "explicit"}};
  layer.compute = [=](const Operands& x, Tensor& out) { reference::maxPool(*x[0], kernel, out); };
  // From opset 8 on it also gives the indices.
  if (!field.find("opset") || field.at("opset").integer() < 8) return;
  layer.attributes.insert({{"dilations", "1,1"}, {"index_element_type", "i64"}, {"axis", "0"}});
  layer.write = [](ModelBuilder& ir, const Layer& self, const Ports& x) {
    return ir.layerWith(self.name, self.op, x, {{self.type, self.shape}, {i64, self.shape}},
                        self.attributes)[0];
  };
}

void depthToSpace(const Field& field, const Shapes& in, Layer& layer) {
  const Shape& image = imageOf(field, in);
  const int64_t block = field.at("block").integer(1);
  const std::string mode(field.at("mode").choice("mode", {"blocks_first", "depth_first"}));
  field.require(block <= image[1] / block && image[1] % (block * block) == 0,
                "{} channels cannot be spread over blocks of {} by {}.", image[1], block, block);
  layer.shape = {image[0], image[1] / (block * block), image[2] * block, image[3] * block};
  layer.attributes = {{"block_size", std::to_string(block)}, {"mode", mode}};
  layer.compute = [=](const Operands& x, Tensor& out) {
    reference::depthToSpace(*x[0], block, mode == "blocks_first", out);
  };
}

void reduceSum(const Field& field, const Shapes& in, Layer& layer) {
  const size_t axis = axisOf(field, in[0]);
  layer.shape = in[0];
  layer.shape[axis] = 1;
  layer.attributes = {{"keep_dims", "true"}};
  layer.write = withConstant({static_cast<int64_t>(axis)});
  layer.compute = [=](const Operands& x, Tensor& out) { reference::reduceSum(*x[0], axis, out); };
}

void softmax(const Field& field, const Shapes& in, Layer& layer) {
  const size_t axis = axisOf(field, layer.shape = in[0]);
  layer.attributes = {{"axis", std::to_string(axis)}};
  layer.compute = [=](const Operands& x, Tensor& out) { reference::softmax(*x[0], axis, out); };
}

void transpose(const Field& field, const Shapes& in, Layer& layer) {
  const Layout layout = Layout::dense(in[0]).transposed(field.at("order"));
  layer.shape = layout.shape;
  layer.write = withConstant(field.at("order").integers());
  layer.compute = [=](const Operands& x, Tensor& out) { out = layout.pick(*x[0]); };
}

struct InlineOp {
  std::string_view op;
  size_t inputs;
  std::vector<std::string_view> keys;
  void (*read)(const Field&, const Shapes&, Layer&);
};

const InlineOp& kindOf(const Field& op) {
  static const std::vector<InlineOp> kinds = {
      {"Parameter", 0, {"type", "shape"}, parameter},
      {"Const", 0, {"type", "shape", "values"}, constant},
      {"Add", 2, {}, elementwise<add>},
      {"Subtract", 2, {}, elementwise<subtract>},
      {"Multiply", 2, {}, elementwise<multiply>},
      {"ReLU", 1, {}, elementwise<relu>},
      {"MatMul", 2, {}, matMul},
      {"Convolution", 1, {"channels", "kernel"}, convolution},
      {"MaxPool", 1, {"kernel"}, maxPool},
      {"DepthToSpace", 1, {"block", "mode"}, depthToSpace},
      {"ReduceSum", 1, {"axis"}, reduceSum},
      {"SoftMax", 1, {"axis"}, softmax},
      {"Transpose", 1, {"order"}, transpose},
  };
  std::vector<std::string_view> names;
  std::ranges::transform(kinds, std::back_inserter(names), &InlineOp::op);
  return *std::ranges::find(kinds, op.choice("inline op", names), &InlineOp::op);
}

// Unless they are named, they are the layers just before.
std::vector<size_t> readInputs(const Field& field, const InlineOp& kind, const std::vector<Layer>& earlier) {
  std::vector<size_t> inputs;
  const auto named = field.find("inputs");
  if (named && !earlier.empty()) {
    std::vector<std::string_view> names;
    std::ranges::transform(earlier, std::back_inserter(names), &Layer::name);
    for (const Field& name : named->items())
      inputs.push_back(std::ranges::find(names, name.choice("earlier layer", names)) - names.begin());
  } else {
    for (size_t i = earlier.size() - std::min(kind.inputs, earlier.size()); i < earlier.size(); ++i)
      inputs.push_back(i);
  }
  field.require(inputs.size() == kind.inputs, "{} takes {} inputs, but has {}.", kind.op, kind.inputs,
                inputs.size());
  return inputs;
}

Layer readLayer(const Field& field, const std::vector<Layer>& earlier) {
  const InlineOp& kind = kindOf(field.at("op"));
  std::vector<std::string_view> keys = {"op", "name", "opset", "inputs"};
  keys.insert(keys.end(), kind.keys.begin(), kind.keys.end());
  field.allow(keys);
  Layer layer{.name = field.find("name") ? field.at("name").text() : fmt::format("layer{}", earlier.size()),
              .op = fmt::format("{}-{}", kind.op, field.find("opset") ? field.at("opset").integer(1) : 1),
              .type = field.find("type") ? field.at("type").type() : f16,
              .inputs = readInputs(field, kind, earlier)};
  field.require(std::ranges::count(earlier, layer.name, &Layer::name) == 0, "Another layer is called '{}'.",
                layer.name);
  Shapes shapes;
  for (const size_t input : layer.inputs) {
    layer.type = earlier[layer.inputs[0]].type;
    field.require(earlier[input].type == layer.type, "The inputs differ in type.");
    shapes.push_back(earlier[input].shape);
  }
  kind.read(field, shapes, layer);
  Shape bounded = layer.shape;
  std::ranges::replace(bounded, -1, 1);
  field.requirePlayable(bounded);
  return layer;
}

bool isOutput(const std::vector<Layer>& layers, size_t index) {
  return std::ranges::none_of(
      layers, [&](const Layer& layer) { return std::ranges::count(layer.inputs, index) > 0; });
}

Model writeModel(const std::vector<Layer>& layers) {
  ModelBuilder ir;
  Ports ports;
  for (const Layer& layer : layers) {
    Ports inputs;
    for (const size_t input : layer.inputs) inputs.push_back(ports[input]);
    ports.push_back(layer.write ? layer.write(ir, layer, inputs)
                                : ir.layer(layer.name, layer.op, inputs, layer.shape, layer.attributes));
  }
  for (size_t i = 0; i < layers.size(); ++i) {
    if (isOutput(layers, i)) ir.output(layers[i].name + "/result", ports[i]);
  }
  return ir.build();
}

// Integers overflow as in C.
void wrap(Tensor& tensor) {
  const double range = std::ldexp(1, 8 * sizeOf(tensor.type));
  const double lowest = nameOf(tensor.type).starts_with('i') ? -range / 2 : 0;
  for (double& value : tensor.values) value -= std::floor((value - lowest) / range) * range;
}

Tensors computeLayers(const std::vector<Layer>& layers, Tensors tensors) {
  for (const Layer& layer : layers) {
    if (!layer.compute) continue;
    Operands operands;
    for (const size_t input : layer.inputs) operands.push_back(&tensors.at(layers[input].name));
    layer.compute(operands, tensors[layer.name] = Tensor::zeros(layer.type, layer.shape));
    if (!isFloat(layer.type)) wrap(tensors[layer.name]);
  }
  return tensors;
}

}  // namespace

Network readLayers(const Field& fields) {
  std::vector<Layer> layers;
  for (const Field& field : fields.items()) layers.push_back(readLayer(field, layers));
  fields.require(!layers.empty(), "There is no layer.");
  for (size_t i = 0; i < layers.size(); ++i)
    fields.items()[i].require(!layers[i].inputs.empty() || !isOutput(layers, i), "No layer reads '{}'.",
                              layers[i].name);
  return {.model = [layers] { return writeModel(layers); },
          .reference = [layers](Tensors inputs) { return computeLayers(layers, std::move(inputs)); }};
}

}  // namespace zesim::scenario

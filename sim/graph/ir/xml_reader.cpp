#include "sim/graph/ir/xml_reader.h"

#include <fmt/ranges.h>

#include <cstring>
#include <pugixml.hpp>
#include <unordered_map>

#include "sim/core/text/text.h"
#include "sim/graph/ir/device_ops.h"

namespace zesim::sim {
namespace {

constexpr Problem kBad = Problem::BadModel;
constexpr size_t kUnconnected = SIZE_MAX;

constexpr int64_t kMostXmlBytes = int64_t{256} << 20;
constexpr int64_t kMostLayers = 250'000;
constexpr int kDeepestElement = 100;

class LimitChecker final : public pugi::xml_tree_walker {
 public:
  bool for_each(pugi::xml_node& node) override {
    require(depth() < kDeepestElement, Problem::NotSimulated,
            "The model's XML nests more than {} elements deep, which is zesim's limit.", kDeepestElement);
    if (std::strcmp(node.name(), "layer") == 0 && ++layers_ > kMostLayers)
      fail(Problem::NotSimulated, "The model has more than {} layers, which is zesim's limit.",
           grouped(kMostLayers));
    return true;
  }

 private:
  int64_t layers_ = 0;
};

int64_t readInteger(const pugi::xml_node& element, const char* attribute) {
  const char* text = element.attribute(attribute).value();
  if (const auto number = parseNumber<int64_t>(text)) return *number;
  fail(kBad, "A <{}> needs a whole number as its '{}', but has '{}'.", element.name(), attribute, text);
}

LayerLabel readLabel(const pugi::xml_node& layer) {
  LayerLabel label{layer.attribute("name").value(), layer.attribute("type").value()};
  require(!label.type.empty(), kBad, "Layer '{}' has no type.", label.name);
  constexpr std::string_view kPrefix = "opset";
  const std::string_view version = layer.attribute("version").value();
  if (version.starts_with(kPrefix))
    label.opset = parseNumber<int>(version.substr(kPrefix.size())).value_or(0);
  label = canonical(std::move(label));
  label.isForeign = label.opset == 0 && !version.starts_with(kPrefix) && !version.empty() &&
                    version != "ie_internal_opset" && version != "type_relaxed_opset" &&
                    !isDeviceOp(label.type);
  return label;
}

// Commas separate names, unless a backslash comes first.
std::vector<std::string> readNames(std::string_view list) {
  std::vector<std::string> names(1);
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i] == ',') {
      names.emplace_back();
    } else {
      if (list.substr(i).starts_with("\\,")) ++i;
      names.back() += list[i];
    }
  }
  std::erase(names, "");
  return names;
}

ElementType readElementType(std::string_view name) {
  if (const auto type = parseElementType(name)) return *type;
  require(!isUnsimulatedType(name), Problem::NotSimulated, "zesim does not hold elements of type {}.", name);
  fail(kBad, "'{}' is not an element type.", name);
}

bool isOpen(const std::string& dimension) {
  return dimension == "?" || dimension == "-1" || dimension.find("..") != std::string::npos;
}

Dims readShape(const std::vector<std::string>& dimensions) {
  Dims shape;
  int64_t elements = 1;
  for (const std::string& text : dimensions) {
    if (isOpen(text)) {
      shape.append(kOpen);
      continue;
    }
    const int64_t length = parseNumber<int64_t>(text).value_or(-1);
    require(length >= 0, kBad, "'{}' is not a dimension.", text);
    require(length <= kMostElements / elements, Problem::TooLarge, "Shape [{}] has more than {} elements.",
            fmt::join(dimensions, ", "), kMostElements);
    elements *= std::max<int64_t>(length, 1);
    shape.append(length);
  }
  return shape;
}

Dims readShape(const pugi::xml_node& port) {
  std::vector<std::string> dimensions;
  for (const pugi::xml_node dim : port.children("dim")) dimensions.emplace_back(trim(dim.child_value()));
  return readShape(dimensions);
}

Dims openAxesOf(const Dims& shape) {
  Dims axes;
  for (const int64_t axis : Dims::iota(shape.size())) {
    if (shape[axis] == kOpen) axes.append(axis);
  }
  return axes;
}

// An open length agrees with any.
bool agree(const Dims& first, const Dims& second) {
  return std::ranges::equal(first, second,
                            [](int64_t a, int64_t b) { return a == b || a == kOpen || b == kOpen; });
}

// From ranges such as "80..120", or "..30", which starts at 0.
void readBounds(const Node& input, Port& port) {
  require(!firstOpenAxis(input), Problem::NotSimulated,
          "Its shape [{}] has no upper bound. Reshape the model to a static or a bounded shape.",
          input.attributes.text("shape"));
  std::vector<std::string> lower = split(input.attributes.text("shape"), ',');
  std::vector<std::string> upper = lower;
  for (const int64_t axis : port.openAxes) {
    const size_t dots = lower[axis].find("..");
    upper[axis].erase(0, dots + 2);
    lower[axis] = dots == 0 ? "0" : lower[axis].substr(0, dots);
  }
  port.lowest = readShape(lower);
  port.type.shape = readShape(upper);
  require(!port.lowest.contains(kOpen) && std::ranges::equal(port.lowest, port.type.shape, std::less_equal()),
          kBad, "[{}] is not a shape.", input.attributes.text("shape"));
}

// Reading goes on past a gap, since the device may refuse the model for a reason of its own.
template <typename Read>
auto orGap(Node& node, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.problem() != Problem::NotSimulated) throw;
    if (node.gap.empty()) node.gap = error.what();
    return decltype(read())();
  }
}

class Reader {
 public:
  Reader(const pugi::xml_node& net, Bytes weights) : net_(net), weights_(weights) {}

  Model read(int64_t version) {
    model_.name = net_.attribute("name").value();
    require(version == 10 || version == 11, kBad, "IR version {} is neither 10 nor 11.", version);
    model_.irVersion = static_cast<int>(version);
    model_.indexesArguments = !net_.child("rt_info").child("use_indices_for_io_metadata").empty();
    for (const pugi::xml_node layer : net_.child("layers").children("layer")) addLayer(layer);
    for (const pugi::xml_node edge : net_.child("edges").children("edge")) connect(edge);
    sort();
    require(!model_.results.empty(), kBad, "The model has no Result layer.");
    findStates();
    markNeeded();
    model_.weights = weights_;
    return std::move(model_);
  }

 private:
  // What the edges need to know of a layer.
  struct Ports {
    std::unordered_map<int64_t, size_t> inputs;
    std::unordered_map<int64_t, size_t> outputs;
    std::vector<Dims> inputShapes;
  };

  void addLayer(const pugi::xml_node& layer) {
    const size_t position = model_.nodes.size();
    Node& node = model_.nodes.emplace_back(Node{readLabel(layer)});
    node.element = layer.internal_object();
    atLayer(node, [&] {
      const int64_t id = readInteger(layer, "id");
      require(positions_.emplace(id, position).second, kBad, "Another layer has its id, {}.", id);
      for (const pugi::xml_attribute attribute : layer.child("data").attributes()) {
        node.attributes.set(attribute.name(), attribute.value());
      }
      readPorts(layer, node, ports_.emplace_back());
      model_.awaitsShapes |= node.hasOpenAxes();
      require(node.type != "Const" || !node.hasOpenAxes(), kBad, "A constant needs every length.");
      if (node.type == "Const" && node.gap.empty()) node.data = findData(node);
      if (node.type == "Parameter") model_.parameters.push_back(position);
      if (node.type == "Result") {
        require(node.inputs.size() == 1, kBad, "It has {} inputs, not one.", node.inputs.size());
        node.resultNames = readNames(layer.attribute("output_names").value());
        model_.results.push_back(position);
      }
    });
  }

  static void readPorts(const pugi::xml_node& layer, Node& node, Ports& ports) {
    const auto number = [](auto& positions, const pugi::xml_node& port) {
      const int64_t id = readInteger(port, "id");
      require(positions.emplace(id, positions.size()).second, kBad, "Two of its ports have the id {}.", id);
    };
    for (const pugi::xml_node port : layer.child("input").children("port")) {
      number(ports.inputs, port);
      ports.inputShapes.push_back(orGap(node, [&] { return readShape(port); }));
      node.inputs.push_back({kUnconnected, 0});
    }
    if (node.type == "Result") return;
    const bool isSource = node.type == "Parameter" || node.type == "Const";
    for (const pugi::xml_node port : layer.child("output").children("port")) {
      number(ports.outputs, port);
      node.outputs.push_back(
          {orGap(node, [&] { return isSource ? readDeclaredType(node, port) : readPortType(port); }),
           readNames(port.attribute("names").value())});
      Port& added = node.outputs.back();
      added.openAxes = openAxesOf(added.type.shape);
      if (node.type == "Parameter" && !added.openAxes.empty()) orGap(node, [&] { readBounds(node, added); });
    }
    require(!isSource || (node.inputs.empty() && node.outputs.size() == 1), kBad,
            "It needs no input and one output.");
  }

  static TensorType readPortType(const pugi::xml_node& port) {
    require(!port.attribute("precision").empty(), kBad, "Its output port has no precision.");
    return {readElementType(port.attribute("precision").value()), readShape(port)};
  }

  static TensorType readDeclaredType(const Node& node, const pugi::xml_node& port) {
    require(trim(node.attributes.text("shape")) != "...", Problem::NotSimulated, "It has no rank.");
    TensorType declared{readElementType(node.attributes.text("element_type")),
                        readShape(split(node.attributes.text("shape"), ','))};
    const TensorType onPort = port.attribute("precision").empty()
                                  ? TensorType{declared.element, readShape(port)}
                                  : readPortType(port);
    require(declared.element == onPort.element && agree(declared.shape, onPort.shape), kBad,
            "It is declared as {}, but its port says {}.", toString(declared), toString(onPort));
    return declared;
  }

  [[nodiscard]] Bytes findData(const Node& node) const {
    const int64_t offset = node.attributes.integer("offset");
    const int64_t size = node.attributes.integer("size");
    const auto available = static_cast<int64_t>(weights_.size());
    require(offset >= 0 && size >= 0 && offset <= available && size <= available - offset, kBad,
            "Its {} bytes at offset {} lie outside the weights, which have {} bytes.", size, offset,
            available);
    const TensorType& type = node.outputs[0].type;
    require(size >= type.bytes(), kBad, "It has {} bytes of weights, but {} needs {}.", size, toString(type),
            type.bytes());
    return weights_.subspan(offset, type.bytes());
  }

  // The layer and port at one end of an edge.
  [[nodiscard]] Source findEnd(const pugi::xml_node& edge, bool from) const {
    const int64_t layerId = readInteger(edge, from ? "from-layer" : "to-layer");
    const int64_t portId = readInteger(edge, from ? "from-port" : "to-port");
    const char* verb = from ? "starts" : "ends";
    const auto layer = positions_.find(layerId);
    require(layer != positions_.end(), kBad, "A dangling edge {} at layer id {}, which does not exist.", verb,
            layerId);
    const auto& ports = from ? ports_[layer->second].outputs : ports_[layer->second].inputs;
    const auto port = ports.find(portId);
    require(port != ports.end(), kBad, "A dangling edge {} at port {} of layer '{}', which has no such {}.",
            verb, portId, model_.nodes[layer->second].name, from ? "output" : "input");
    return {layer->second, port->second};
  }

  void connect(const pugi::xml_node& edge) {
    const Source from = findEnd(edge, true);
    const auto [consumer, input] = findEnd(edge, false);
    Node& node = model_.nodes[consumer];
    require(node.inputs[input].node == kUnconnected, kBad, "Two edges end at input {} of layer '{}'.", input,
            node.name);
    const Dims& stated = ports_[consumer].inputShapes[input];
    Dims actual = model_.port(from).type.shape;
    for (const int64_t axis : model_.port(from).openAxes) actual[axis] = kOpen;
    require(stated.empty() || !model_.nodes[from.node].gap.empty() || agree(stated, actual), kBad,
            "Input {} of layer '{}' has the dimensions {}, but layer '{}' gives it {}.", input, node.name,
            stated, model_.nodes[from.node].name, actual);
    node.inputs[input] = from;
  }

  // Depth first, which keeps the XML's order where that is valid. The stack is explicit, because a
  // model may be a chain of any length.
  void sort() {
    enum class Visit { New, Open, Done };
    std::vector<Visit> states(model_.nodes.size(), Visit::New);
    std::vector<std::pair<size_t, size_t>> stack;
    for (size_t root = 0; root < states.size(); ++root) {
      if (states[root] == Visit::New) stack.emplace_back(root, 0);
      while (!stack.empty()) {
        const size_t position = stack.back().first;
        const size_t input = stack.back().second++;
        const Node& node = model_.nodes[position];
        states[position] = Visit::Open;
        if (input == node.inputs.size()) {
          states[position] = Visit::Done;
          model_.order.push_back(position);
          stack.pop_back();
          continue;
        }
        const size_t producer = node.inputs[input].node;
        require(producer != kUnconnected, kBad, "No edge ends at input {} of layer '{}'.", input, node.name);
        require(states[producer] != Visit::Open, kBad, "The edges form a cycle through layer '{}'.",
                node.name);
        if (states[producer] == Visit::New) stack.emplace_back(producer, 0);
      }
    }
  }

  void findStates() {
    std::unordered_map<std::string, size_t> numbers;
    for (const size_t i : model_.order) {
      const Node& node = model_.nodes[i];
      if (node.type != "ReadValue") continue;
      atLayer(node, [&] {
        const std::string& id = node.attributes.text("variable_id");
        require(node.outputs.size() == 1, kBad, "It needs one output.");
        require(numbers.emplace(id, numbers.size()).second, kBad, "Another layer reads its variable, '{}'.",
                id);
        model_.states.push_back({id, i, {i, 0}});
      });
    }
    for (const Node& node : model_.nodes) {
      if (node.type != "Assign") continue;
      atLayer(node, [&] {
        const auto number = numbers.find(node.attributes.text("variable_id"));
        require(number != numbers.end() && node.inputs.size() == 1, kBad,
                "It needs one input, and a ReadValue of its variable.");
        model_.states[number->second].next = node.inputs[0];
      });
    }
  }

  // Intel's compiler drops the layers that give a state its first value.
  void markNeeded() {
    std::for_each(model_.order.rbegin(), model_.order.rend(), [&](size_t i) {
      Node& node = model_.nodes[i];
      node.isNeeded = node.isNeeded || node.type == "Parameter" || node.type == "Result" ||
                      node.type == "ReadValue" || node.type == "Assign";
      if (!node.isNeeded || node.type == "ReadValue") return;
      for (const Source& source : node.inputs) model_.nodes[source.node].isNeeded = true;
    });
  }

  pugi::xml_node net_;
  Bytes weights_;
  Model model_;
  std::unordered_map<int64_t, size_t> positions_;
  std::vector<Ports> ports_;
};

}  // namespace

pugi::xml_node parseNet(pugi::xml_document& document, Bytes xml) {
  require(std::ssize(xml) <= kMostXmlBytes, Problem::NotSimulated,
          "The model's XML has {} bytes, and zesim's limit is {}.", grouped(std::ssize(xml)),
          grouped(kMostXmlBytes));
  const pugi::xml_parse_result parsed = document.load_buffer(xml.data(), xml.size());
  require(parsed.status != pugi::status_out_of_memory, Problem::TooLarge,
          "This host lacks the memory to read the model's XML.");
  if (!parsed) {
    const auto before = xml.first(std::min(xml.size(), static_cast<size_t>(parsed.offset)));
    fail(kBad, "The model is not well-formed XML: {} on line {}.", lowerCase(parsed.description()),
         1 + std::ranges::count(before, std::byte{'\n'}));
  }
  LimitChecker limits;
  document.traverse(limits);
  const pugi::xml_node net = document.child("net");
  require(!net.child("layers").empty(), kBad,
          "The XML is not an OpenVINO IR: it has no <net> with <layers>.");
  return net;
}

Model readModel(Bytes xml, Bytes weights) {
  auto document = std::make_shared<pugi::xml_document>();
  const pugi::xml_node net = parseNet(*document, xml);
  Model model = Reader(net, weights).read(readInteger(net, "version"));
  model.document = std::move(document);
  return model;
}

Model readInnerModel(const Model& outer, const pugi::xml_node& body) {
  return Reader(body, outer.weights).read(outer.irVersion);
}

std::vector<LayerLabel> readLayerLabels(Bytes xml) {
  pugi::xml_document document;
  std::vector<LayerLabel> labels;
  for (const pugi::xml_node layer : parseNet(document, xml).child("layers").children("layer")) {
    labels.push_back(readLabel(layer));
  }
  return labels;
}

}  // namespace zesim::sim

#include "sim/graph/plan/passes/front_end.h"

#include "sim/core/text/text.h"
#include "sim/graph/ir/device_ops.h"

namespace zesim::sim {
namespace {

using Names = std::initializer_list<std::string_view>;

bool isAmong(std::string_view name, Names names) { return std::ranges::count(names, name) > 0; }

[[noreturn]] void refuse(const std::string& phrase, const std::string& explanation,
                         Problem problem = Problem::DeviceRefuses) {
  throw Error(problem, explanation, fmt::format("[ERROR] {}\n", phrase));
}

// Whether OpenVINO's general passes could replace the op before the compiler sees it.
bool mayBeRewritten(const Node& node) {
  return isUnlistedVersion(node) || node.opset == 0 ||
         isAmong(node.type, {"Identity", "ConvertPromoteTypes", "PriorBox", "PriorBoxClustered", "RNNCell",
                             "RNNSequence", "SliceScatter", "EmbeddingBagOffsets", "EmbeddingBagPacked",
                             "BinaryConvolution"});
}

// Neighbouring axes merge if the operands broadcast alike on both.
size_t axesAfterMerging(const Dims& first, const Dims& second) {
  size_t count = 0;
  std::pair<bool, bool> previous{true, true};
  for (size_t back = std::max(first.size(), second.size()); back > 0; --back) {
    const auto isOne = [back](const Dims& shape) {
      return back > shape.size() || shape[shape.size() - back] == 1;
    };
    const std::pair pattern{isOne(first), isOne(second)};
    if (!(pattern.first && pattern.second) && pattern != std::exchange(previous, pattern)) ++count;
  }
  return count;
}

class FrontEnd {
 public:
  FrontEnd(const Model& model, const Profile& profile)
      : model_(model), profile_(profile), varies_(model.nodes.size()) {
    for (const size_t i : model.order) {
      const Node& node = model.nodes[i];
      const bool readsVarying =
          std::ranges::any_of(node.inputs, [&](const Source& source) { return varies_[source.node]; });
      varies_[i] =
          node.type == "Parameter" || node.type == "ReadValue" || (readsVarying && node.type != "ShapeOf");
    }
  }

  void check() const {
    for (const size_t i : model_.parameters) checkInput(model_.nodes[i]);
    for (const size_t i : model_.order) {
      const Node& node = model_.nodes[i];
      // The driver's own OpenVINO fails to read this, before any pass can run.
      if (opName(node) == "MaxPool-14" && !profile_.has(Feature::Opset14)) {
        refuse(fmt::format("Cannot create MaxPool layer {} from unsupported opset: opset14", node.name),
               fmt::format("Layer '{}' (MaxPool-14) is newer than driver {}.", node.name,
                           toString(profile_.release->version)),
               Problem::BadModel);
      }
      // Constant folding and the removal of dead layers come before the compiler.
      if (varies_[i] && node.isNeeded) checkOp(node);
    }
  }

 private:
  void checkInput(const Node& node) const {
    const std::string& shape = node.attributes.text("shape");
    if (trim(shape) == "...") {
      refuse("Dynamically ranked tensors are not supported",
             fmt::format("Input '{}' has no rank. Reshape the model to a static shape.", node.name));
    }
    const std::vector<std::string> dimensions = split(shape, ',');
    const auto unbounded = std::ranges::find_if(dimensions, [](const std::string& text) {
      return text == "?" || text == "-1" || text.ends_with("..") || text.ends_with("..-1") ||
             text.ends_with("..?");
    });
    if (unbounded != dimensions.end()) {
      refuse(profile_.has(Feature::LaterOps)
                 ? fmt::format("Upper bounds are not specified for node '{}': Missing upper bound", node.name)
                 : "Upper bounds were not specified",
             fmt::format("Input '{}' has no upper bound on axis {} of its shape [{}]. Reshape the model to a "
                         "static shape.",
                         node.name, unbounded - dimensions.begin(), shape));
    }
    const std::string type = lowerCase(node.attributes.text("element_type"));
    if (isAmong(type, {"u1", "u3", "u6", "f8e8m0", "string", "dynamic"}) ||
        (!profile_.has(Feature::LaterOps) && isAmong(type, {"f8e4m3", "f8e5m2", "f4e2m1", "u2"}))) {
      refuse(fmt::format("Unsupported precision : '{}'", type),
             fmt::format("Input '{}' is of type {}, which {} does not take.", node.name, type,
                         toString(profile_)));
    }
  }

  void checkOp(const Node& node) const {
    const auto refuseLayer = [&](const std::string& phrase, std::string_view reason) {
      refuse(phrase, fmt::format("Layer '{}' ({}) {}.", node.name, opName(node), reason));
    };
    if (!deviceAccepts(node, profile_) && !mayBeRewritten(node)) {
      refuseLayer(fmt::format("[NOT IMPLEMENTED] Unsupported operation {} with type {} and version opset{}",
                              node.name, node.type, node.opset),
                  fmt::format("is an op that the compiler of driver {} does not take",
                              toString(profile_.release->version)));
    }
    const auto shapeOf = [&](size_t input) {
      return input < node.inputs.size() ? model_.port(node.inputs[input]).type.shape : Dims();
    };
    const size_t rank = shapeOf(0).size();
    if (node.type == "Interpolate" && rank > 4)
      refuseLayer("Tensors with rank > 4 are not supported", "has more than 4 dimensions");
    if (node.type == "MVN" && rank > 5)
      refuseLayer(fmt::format("Unimplemented {}D->4D convert", rank), "has more than 5 dimensions");
    if (node.attributes.has("auto_broadcast") ||
        isAmong(node.type, {"Add", "Subtract", "Multiply", "Divide"})) {
      if (node.inputs.size() == 2 && axesAfterMerging(shapeOf(0), shapeOf(1)) > 4) {
        refuseLayer(
            "Can't convert the shape to 4D",
            fmt::format("broadcasts {} with {}, whose axes do not merge into 4", shapeOf(0), shapeOf(1)));
      }
    }
    const size_t lengths = node.type == "LSTMSequence" ? 3 : 2;
    if (isAmong(node.type, {"LSTMSequence", "GRUSequence"}) && lengths < node.inputs.size() &&
        varies_[node.inputs[lengths].node]) {
      refuseLayer("unsupported sequenceLengths input", "has sequence lengths that are not constant");
    }
  }

  const Model& model_;
  const Profile& profile_;
  std::vector<bool> varies_;  // with the values of the inputs
};

}  // namespace

void checkFrontEnd(const Model& model, const Profile& profile) {
  FrontEnd(model, profile).check();
  for (const size_t i : model.order) {
    const Node& node = model.nodes[i];
    atLayer(node,
            [&] { require(node.gap.empty() || !node.isNeeded, Problem::NotSimulated, "{}", node.gap); });
  }
}

}  // namespace zesim::sim

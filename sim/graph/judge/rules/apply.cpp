#include "sim/graph/judge/rules/apply.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "sim/core/settings/compiler.h"
#include "sim/core/text/text.h"
#include "sim/graph/judge/rules/bounded_rules.h"
#include "sim/graph/judge/rules/layer_rules.h"
#include "sim/graph/judge/rules/survivors.h"
#include "sim/graph/judge/rules/type_rules.h"
#include "sim/graph/plan/tiling/refusal.h"

namespace zesim::sim {
namespace {

constexpr Version kFirstMeasured = {7, 26};

// Later compilers try an op that they lack as a custom one, and stumble over its first attribute.
constexpr auto kLaterPhrases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Col2Im", "Attribute strides can't be processed"},
    {"CTCLoss", "Node CTCLoss doesn't respect Custom Operator format"},
    {"MatrixNms", "String attribute sort_result_type is not supported"},
    {"Multinomial", "String attribute convert_type is not supported"},
    {"SearchSorted", "String attribute output_type is not supported"},
    {"SegmentMax", "String attribute fill_mode is not supported"},
    {"Unique", "String attribute index_element_type is not supported"},
});

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> all) {
  return std::ranges::count(all, name) > 0;
}

// Whether OpenVINO's general passes could replace the op before the compiler sees it.
bool mayBeRewritten(const Node& node) {
  return isUnlistedVersion(node) || node.opset == 0 ||
         isOneOf(node.type, {"Identity", "ConvertPromoteTypes", "PriorBox", "PriorBoxClustered", "RNNCell",
                             "RNNSequence", "SliceScatter", "EmbeddingBagOffsets", "EmbeddingBagPacked",
                             "BinaryConvolution"});
}

class Examiner {
 public:
  Examiner(const Model& model, const CompileOptions& options, const Version& compiler)
      : model_(model), options_(options), compiler_(compiler), varies_(findVarying(model)) {}

  std::vector<Judgement> examine() {
    examineLayouts();
    for (const Node& node : model_.nodes) examineReading(node);
    for (const size_t i : model_.parameters) examineInput(model_.nodes[i]);
    // The compiler checks the types of all ops before it transforms any.
    forEachLayer(varies_, [&](const Subject& layer) { examineImport(layer); });
    forEachLayer(findSurvivors(model_, varies_), [&](const Subject& layer) {
      add(judgeBounded(layer, compiler_));
      add(judgeLayer(layer, compiler_));
    });
    return std::move(found_);
  }

 private:
  // Constant folding and the removal of dead layers come before the compiler.
  void forEachLayer(const std::vector<bool>& chosen, const auto& examineOne) const {
    for (const size_t i : model_.order) {
      const Node& node = model_.nodes[i];
      if (chosen[i] && node.isNeeded)
        atLayer(node, [&] {
          examineOne(Subject{model_, node, varies_, options_.profile.device->platform, options_.clusters});
        });
    }
  }

  void add(std::optional<Judgement> judgement) {
    if (judgement) found_.push_back(std::move(*judgement));
  }
  Judgement& refuse(const Node& node, std::string phrase, std::string_view reason, std::string_view remedy) {
    return found_.emplace_back(
        objection(node, Judgement::Outcome::Refused, std::move(phrase), reason, remedy));
  }

  // OpenVINO calls every layout of more than five axes BLOCKED.
  void examineLayouts() {
    const BuildFlags& flags = options_.flags;
    const auto isBlocked = [](const auto& layout) { return layout.second == "BLOCKED"; };
    if (std::ranges::none_of(flags.inputs.layouts, isBlocked) &&
        std::ranges::none_of(flags.outputs.layouts, isBlocked))
      return;
    for (const Node& node : model_.nodes) {
      const bool isResult = node.type == "Result";
      if (!isResult && node.type != "Parameter") continue;
      const Node& holder = isResult ? model_.nodes[node.inputs[0].node] : node;
      const size_t rank = (isResult ? model_.port(node.inputs[0]) : node.outputs[0]).type.rank();
      if (rank > 5) {
        refuse(
            holder, "Failed to find BLOCKED",
            fmt::format("{} {} dimensions, for which OpenVINO names a layout that the compiler does not know",
                        isResult ? "gives an output of" : "has", rank),
            "Merge axes until inputs and outputs have five at most, and reshape inside the model.");
      }
    }
  }

  // The driver's own OpenVINO fails to read these, before any pass can run.
  void examineReading(const Node& node) {
    if (node.isForeign) {
      refuse(node, fmt::format("Cannot create {} layer {} from unsupported opset", node.type, node.name),
             "is the application's own, so the compiler cannot read the model",
             "Cut the model there, and run that layer on the host.");
    } else if (opName(node) == "MaxPool-14" && !options_.profile.has(Feature::Opset14)) {
      refuse(node, fmt::format("Cannot create MaxPool layer {} from unsupported opset: opset14", node.name),
             fmt::format("is newer than driver {}", toString(options_.profile.release->version)),
             "Use MaxPool-8, or a newer driver.")
          .failure = Judgement::Failure::Unreadable;
    }
  }

  void examineInput(const Node& node) {
    constexpr std::string_view kReshape = "Reshape the model to a static shape, or give the axis a bound.";
    const bool hasLaterOps = options_.profile.has(Feature::LaterOps);
    const std::string& shape = node.attributes.text("shape");
    if (trim(shape) == "...") {
      refuse(node, "Dynamically ranked tensors are not supported", "has no rank", kReshape);
    } else if (const std::optional<size_t> axis = firstOpenAxis(node)) {
      refuse(node,
             hasLaterOps
                 ? fmt::format("Upper bounds are not specified for node '{}': Missing upper bound", node.name)
                 : "Upper bounds were not specified",
             fmt::format("has no upper bound on axis {} of its shape [{}]", *axis, shape), kReshape);
    }
    const std::string type = lowerCase(node.attributes.text("element_type"));
    if (isOneOf(type, {"u1", "u3", "u6", "f8e8m0", "string", "dynamic"}) ||
        (!hasLaterOps && isOneOf(type, {"f8e4m3", "f8e5m2", "f4e2m1", "u2"}))) {
      refuse(node, unsupportedType(type),
             fmt::format("is of type {}, which {} does not take", type, toString(options_.profile)),
             "Give it a wider type.");
    }
  }

  void examineImport(const Subject& layer) {
    const Node& node = layer.node;
    if (node.type == "BinaryConvolution") {
      refuse(node, unsupportedType("u1"), "has weights of one bit",
             "Use a Convolution with weights of -1 and 1.")
          .failure =
          compiler_ < kFirstMeasured ? Judgement::Failure::Unreadable : Judgement::Failure::Invalid;
    } else if (!deviceAccepts(node, options_.profile) && !mayBeRewritten(node)) {
      refuse(node,
             fmt::format("[NOT IMPLEMENTED] Unsupported operation {} with type {} and version opset{}",
                         node.name, node.type, node.opset),
             fmt::format("is an op that the compiler of driver {} does not take",
                         toString(options_.profile.release->version)),
             "Replace it, or leave it to the CPU with the device HETERO:NPU,CPU.");
      const auto* later =
          std::ranges::find(kLaterPhrases, node.type, &std::pair<std::string_view, std::string_view>::first);
      if (compiler_ >= kFirstMeasured && later != kLaterPhrases.end()) {
        found_.back().phrase = later->second;
        found_.back().log.insert(0, fmt::format("[ERROR] {}\n", later->second));
      }
    }
    add(judgeTypes(layer, compiler_));
  }

  [[nodiscard]] std::string unsupportedType(std::string_view type) const {
    return fmt::format("Unsupported {} '{}'",
                       type == "u1" && compiler_ >= kFirstMeasured ? "data type" : "precision :", type);
  }

  const Model& model_;
  const CompileOptions& options_;
  Version compiler_;
  std::vector<bool> varies_;
  std::vector<Judgement> found_;
};

std::string logOfTiling(const std::string& message) {
  constexpr std::string_view kLocation = R"(loc(fused<{name = "main", type = "Func"}>["main"]))";
  const auto now = std::chrono::system_clock::now();
  const auto milliseconds =
      std::chrono::floor<std::chrono::milliseconds>(now.time_since_epoch()).count() % 1000;
  const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  std::tm local{};
  localtime_r(&seconds, &local);
  const std::string prefix = fmt::format("[ERROR] {:%H:%M:%S}.{:03} [vpux-compiler]", local, milliseconds);
  return fmt::format(
      "{0} Got Diagnostic at {1} : {2}\n{1}: error: {2}\n{0} Failed Pass TilingStrategyAssignment on "
      "Operation {1}\n",
      prefix, kLocation, message);
}

}  // namespace

std::vector<Judgement> applyRules(const Model& model, const CompileOptions& options,
                                  const Version& compiler) {
  return Examiner(model, options, compiler).examine();
}

Judgement judgeTiling(const Plan& plan) {
  const Explanation explanation = Explanation::of(plan, plan.refusals.front());
  return {.outcome = Judgement::Outcome::Refused,
          .phrase = explanation.compilerMessage,
          .log = logOfTiling(explanation.compilerMessage),
          .layer = explanation.layer,
          .explanation = fmt::format("{}", fmt::join(explanation.reasoning, "\n")),
          .remedy = remediesOf(explanation)};
}

}  // namespace zesim::sim

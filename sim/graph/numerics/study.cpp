#include "sim/graph/numerics/study.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <bit>
#include <mutex>

#include "sim/core/findings/findings.h"
#include "sim/graph/numerics/distance.h"

namespace zesim::sim::numerics {
namespace {

// Of one graph. Each takes tens of runs.
constexpr int kMostInquiries = 3;

CompileOptions withNoRounding(CompileOptions options) {
  options.isSpared = [](const LayerLabel& /*any*/) { return true; };
  return options;
}

// For variants, which the device never sees, so that no rule refuses them.
CompileOptions unjudged(CompileOptions options) {
  options.judge = {Judge::Kind::None};
  return options;
}

// OpenVINO hands a language model's weights over as inputs, or keeps its cache in states.
bool isLanguageModel(const Model& model) {
  const auto isWeights = [&](Source source) {
    for (;; source = model.nodes[source.node].inputs[0]) {
      const Node& node = model.nodes[source.node];
      if (node.type == "Parameter") return true;
      if (node.inputs.empty() || (node.type != "Convert" && node.type != "Multiply" &&
                                  node.type != "Subtract" && node.type != "Reshape"))
        return false;
    }
  };
  return !model.states.empty() || std::ranges::count_if(model.nodes, [&](const Node& node) {
                                    return node.type == "MatMul" && node.inputs.size() == 2 &&
                                           model.port(node.inputs[1]).type.rank() == 2 &&
                                           isWeights(node.inputs[1]);
                                  }) > 0;
}

std::string titleOf(const SurveyedLayer& layer) {
  return layer.isInput ? fmt::format("input '{}'", layer.label().name)
                       : fmt::format("layer '{}' ({})", layer.label().name, opName(layer.label()));
}

// The one that a message starts with.
const SurveyedLayer& blamedFor(const Culprit& culprit, const Survey& layers) {
  return layers[culprit.loss == Loss::Cancellation ? *culprit.magnifier : culprit.layer];
}

std::string reasonOf(const Culprit& culprit, const Survey& layers) {
  const SurveyedLayer& layer = layers[culprit.layer];
  const float size = layer.range.magnitude();
  switch (culprit.loss) {
    case Loss::Overflow:
      return culprit.isInConstant ? "One of its constants lies beyond 65504, where fp16 ends."
                                  : fmt::format("Its values reach {:.3g}, and fp16 ends at 65504.", size);
    case Loss::Underflow:
      return fmt::format("{} below 6e-05, where fp16 fades to 0.",
                         culprit.isInConstant ? "One of its constants lies" : "Its values fall");
    case Loss::Cancellation:
      return fmt::format(
          "It takes nearly equal values from each other, which leaves little but the rounding of {}.",
          titleOf(layer));
    case Loss::Digits:
      break;
  }
  if (culprit.isOneOfMany) return "The error builds up over many layers, and reaches half its size here.";
  const std::string kept =
      culprit.isInConstant ? "fp16 keeps three digits of its constants"
                           : fmt::format("fp16 keeps three digits of its values, which reach {:.4g}", size);
  return culprit.magnifier
             ? fmt::format("{}, and a later {} needs more.", kept, layers[*culprit.magnifier].label().type)
             : kept + ", and the outputs need more.";
}

std::string blameOf(const Culprit& culprit, const Survey& layers) {
  const SurveyedLayer& blamed = blamedFor(culprit, layers);
  std::string text = titleOf(blamed);
  text[0] = static_cast<char>(std::toupper(text[0]));
  if (blamed.leadingStage > 0)
    text += fmt::format(", which the NPU runs as part of '{}',", blamed.stages[0].name);
  return fmt::format("{} is to blame, by {}. {}", text, nameOf(culprit.loss), reasonOf(culprit, layers));
}

}  // namespace

Study::Study(Model model, CompileOptions options, Variant device, const Settings& settings)
    : model_(std::move(model)),
      options_(unjudged(std::move(options))),
      device_(std::move(device)),
      exact_(model_, withNoRounding(options_)),
      file_(settings.numericsFile),
      samples_(isLanguageModel(model_)),
      record_{.model = model_.name, .tolerance = settings.tolerance} {
  static std::atomic<uint64_t> studies = 0;
  number_ = ++studies;
}

Study::~Study() {
  if (record_.calls > 1) save();
}

bool Study::takesCall() {
  // Each doubling of the calls then gets about as many. The step is odd, to meet each repetition of a block.
  constexpr uint64_t kAllTaken = 32;
  const std::scoped_lock lock(mutex_);
  const uint64_t call = record_.calls++;
  return !samples_ || call < kAllTaken || call % (std::bit_floor(call) / kAllTaken * 4 + 3) == 0;
}

// A row that a mask hides whole is padding, and holds nonsense in f32 too, but other nonsense. So if a graph
// with masks is off, it is judged by a run in which those are not rounded.
bool Study::sparesMoreMasks(const Inputs& inputs) {
  if (searchesForMasks_ == kMostInquiries) return false;
  ++searchesForMasks_;
  const size_t known = masks_.size();
  for (const SurveyedLayer& layer : survey(exact_, inputs)) {
    if (layer.isMasked) masks_.insert(layer.key());
  }
  if (masks_.size() == known) return false;
  options_.isSpared = [keys = masks_](const LayerLabel& head) {
    return keys.contains(SurveyedLayer::keyOf(head));
  };
  device_ = Variant(model_, options_);
  return true;
}

void Study::compare(const Inputs& inputs, std::vector<View> outputs) {
  const std::scoped_lock lock(mutex_);
  const Outputs exact = exact_.run(inputs);
  std::vector<double> errors(outputs.size());
  Outputs unmasked;
  const auto isOff = [&](bool runsAgain) {
    if (runsAgain) unmasked = device_.run(inputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (runsAgain) outputs[i] = unmasked[i].view;
      errors[i] = distance(outputs[i], exact[i].view);
    }
    return std::ranges::max(errors) > record_.tolerance;
  };
  if (isOff(false) && (masks_.empty() || isOff(true)) && sparesMoreMasks(inputs)) isOff(true);
  const auto worst = std::ranges::max_element(errors);
  record_.error = std::max(record_.error, *worst);
  bool isNews = std::has_single_bit(++record_.compared);
  const bool isFirstLoss = *worst > record_.tolerance && describedError_ <= record_.tolerance;
  if (*worst > 2 * describedError_ || isFirstLoss) {
    describedError_ = *worst;
    describeLayers(inputs);
    isNews = true;
  }
  if (*worst > record_.tolerance) {
    const int before = inquiries_;
    explain(inputs, exact, *worst, device_.outputs()[worst - errors.begin()]);
    isNews |= inquiries_ > before;
    for (const Record::Blame& culprit : record_.culprits) reportMessage(Rule::PrecisionLoss, culprit.message);
  }
  for (size_t i = 0; *worst <= record_.tolerance && !hasNotedOutlier_ && i < outputs.size(); ++i) {
    const std::optional<Outlier> outlier = findOutlier(outputs[i], exact[i].view, record_.tolerance);
    if (!outlier) continue;
    hasNotedOutlier_ = true;
    report(Rule::RoundingShows,
           "{} is within the tolerance as a whole, but rounding to fp16 turns element {} into {:.6g}, where "
           "f32 gives {:.6g}.",
           toString(device_.outputs()[i]), outlier->position, outlier->actual, outlier->exact);
  }
  if (isNews) save();
}

void Study::describeLayers(const Inputs& inputs) {
  const Survey exact = survey(exact_, inputs);
  const std::vector<double> errors = errorsOf(survey(device_, inputs), exact);
  record_.layers.clear();
  for (size_t i = 0; i < exact.size(); ++i) {
    const SurveyedLayer& layer = exact[i];
    if (layer.sample.empty()) continue;
    std::string ops;
    for (const LayerLabel& stage : layer.stages) ops += (ops.empty() ? "" : " + ") + stage.type;
    const Extremes range = layer.range.least <= layer.range.most ? layer.range : Extremes{0, 0};
    record_.layers.push_back(
        {layer.label().name, layer.isInput ? "input" : ops, range.least, range.most, errors[i]});
  }
}

void Study::explain(const Inputs& inputs, const Outputs& exact, double error, const Argument& output) {
  // A call that the last remedy mends is taken to have the same causes.
  if (inquiries_ == kMostInquiries) return;
  if (remedy_ &&
      distance(remedy_->variant.run(inputs), exact) <= std::max(record_.tolerance, 2 * remedy_->error))
    return;
  ++inquiries_;
  const Trials trials(model_, options_, inputs, exact);
  const std::vector<Culprit> culprits = findCulprits(trials, device_.run(inputs), error, record_.tolerance);
  CompileOptions start = options_;
  if (remedy_) start.higherPrecision = remedy_->list;
  remedy_ = findRemedy(model_, start, trials, culprits, exact, record_.tolerance);
  const bool helps = remedy_->error <= std::max(record_.tolerance, error / 2);
  record_.remedy = helps ? remedy_->list : std::vector<std::string>();
  record_.remainingError = remedy_->error;
  const std::string advice =
      helps ? fmt::format(
                  "With compute-layers-with-higher-precision={} in NPU_COMPILATION_MODE_PARAMS, {} remains.",
                  fmt::join(remedy_->list, ","), percent(remedy_->error))
            : "No list for compute-layers-with-higher-precision that zesim tried helps: rescale the values.";
  const std::string effect = fmt::format("{} is {} off its value in f32, and the tolerance is {}.",
                                         toString(output), percent(error), percent(record_.tolerance));
  record_.culprits.clear();
  for (const Culprit& culprit : culprits) {
    record_.culprits.push_back({blamedFor(culprit, trials.layers()).label().name,
                                std::string(nameOf(culprit.loss)),
                                fmt::format("{} {} {}", blameOf(culprit, trials.layers()), effect, advice)});
  }
  if (culprits.empty())
    record_.culprits.push_back({output.name, std::string(nameOf(Loss::Digits)),
                                effect + " No layer computes it, so its own type is to blame."});
}

void Study::save() try {
  record_.id = fmt::format("{}-{}", getpid(), number_);
  addToFile(file_, record_);
} catch (const std::exception& error) {
  report(Rule::BadSetting, "The file of --numerics cannot be written: {}.", error.what());
}

}  // namespace zesim::sim::numerics

#include "sim/graph/numerics/blame.h"

#include <cmath>

#include "sim/graph/compute/half.h"
#include "sim/graph/compute/scan.h"
#include "sim/graph/numerics/distance.h"

namespace zesim::sim::numerics {
namespace {

constexpr size_t kMostCulprits = 3;

bool overflows(const SurveyedLayer& layer) {
  return layer.holdsFloats && layer.range.magnitude() >= kHalfOverflow;
}

bool isTiny(const SurveyedLayer& layer) {
  const auto tiny = std::ranges::count_if(
      layer.sample, [](float x) { return x != 0 && std::abs(x) < kSmallestNormalHalf; });
  return tiny > 0 && tiny >= std::ssize(layer.sample) / 10;
}

Loss lossOfRounding(float value) {
  return std::abs(value) >= kHalfOverflow        ? Loss::Overflow
         : std::abs(value) < kSmallestNormalHalf ? Loss::Underflow
                                                 : Loss::Digits;
}

// Rounds those results of one layer that suffer one kind of loss. It also looks at the layer's constants.
class PartialRounding final : public Observer {
 public:
  PartialRounding(std::string key, Loss loss) : key_(std::move(key)), loss_(loss) {}

  [[nodiscard]] bool watchesResults() const override { return true; }

  void resultReady(const Plan& plan, const Sighting& seen) override {
    const Layer& layer = seen.layer;
    const View& result = seen.result;
    if (SurveyedLayer::keyOf(layer.head().label) != key_) return;
    for (const Layer::Stage& stage : layer.stages) {
      for (const ValueId id : stage.operands) {
        const Value& value = plan.values[id];
        if (value.home != Value::Home::Constant || !isFloat(value.type)) continue;
        const float size = extremesOf(plan.constants[value.index].source.view).magnitude();
        if (size != 0) ofConstants = std::min(ofConstants, lossOfRounding(size));
      }
    }
    const bool rounds = layer.convertsInput || layer.head().op->traits().kind == Op::Kind::Computes;
    if (!rounds || !isFloat(result.type)) return;
    std::vector<float> values = readAll<float>(result);
    std::vector<float> rounded(values.size());
    roundToHalves(values.data(), rounded.data(), values.size());
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = lossOfRounding(values[i]) == loss_ ? rounded[i] : values[i];
    writeAll(values, result);
  }

  Loss ofConstants = Loss::Digits;

 private:
  std::string key_;
  Loss loss_;
};

// Whether it can take nearly equal values from each other. A constant that it takes away only lays bare what
// was lost before.
bool cancels(const SurveyedLayer& layer) {
  const std::string& type = layer.stages[0].type;
  if (type == "Add" || type == "Subtract" || type == "SquaredDifference") return layer.producers.size() == 2;
  return type == "MVN" || type == "MatMul" || type == "ReduceSum" || type == "ReduceMean" ||
         type.ends_with("Convolution");
}

class Inquiry {
 public:
  Inquiry(const Trials& trials, double tolerance)
      : trials_(trials), layers_(trials.layers()), tolerance_(tolerance), spared_(layers_.size()) {}

  // Rounding is turned on layer by layer, until half of the error is there. That layer is spared, and so on.
  void findByEffect(double error) {
    const double worthNaming = std::max(tolerance_, std::min(error, 1.0) / 10);
    for (size_t round = 0; round < 2 * kMostCulprits && error > worthNaming && found_.size() < kMostCulprits;
         ++round) {
      Culprit culprit =
          examine(trials_.firstToReach(std::min(error, 1.0) / 2, spared_), std::min(error, 1.0));
      if (culprit.isOneOfMany && !found_.empty()) return;
      const auto touchesSpared = [&](size_t i) {
        return spared_[i] ||
               std::ranges::any_of(neighboursOf(i), [&](size_t other) -> bool { return spared_[other]; });
      };
      const bool isNew = std::ranges::none_of(culprit.group, touchesSpared);
      for (const size_t i : culprit.group) spared_[i] = true;
      if (isNew) found_.push_back(std::move(culprit));
      error = trials_.errorOf(trials_.variant(spared_, layers_.size()));
    }
  }

  // An overflow may do harm only because a later one does, as when that one is in a normalisation.
  void findAccomplices(const Outputs& rounded) {
    Trials::Choice tried = spared_;
    size_t tries = 0;
    for (size_t i = 0; i < layers_.size() && found_.size() < kMostCulprits && tries < kMostCulprits; ++i) {
      if (tried[i] || !overflows(layers_[i]) || layers_[i].range.magnitude() >= kMaskMagnitude) continue;
      ++tries;
      Culprit culprit{.layer = i, .loss = Loss::Overflow, .group = groupOf(i, Loss::Overflow)};
      Trials::Choice own(layers_.size());
      for (const size_t member : culprit.group) tried[member] = own[member] = true;
      const Outputs without = trials_.variant(own, layers_.size()).run(trials_.inputs());
      if (distance(without, rounded) > std::max(tolerance_, 0.1)) found_.push_back(std::move(culprit));
    }
  }

  std::vector<Culprit> finish() {
    std::ranges::sort(found_, {}, &Culprit::layer);
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::vector<size_t> neighboursOf(size_t layer) const {
    std::vector<size_t> all = layers_[layer].producers;
    all.insert(all.end(), trials_.readersOf(layer).begin(), trials_.readersOf(layer).end());
    return all;
  }

  [[nodiscard]] std::vector<size_t> groupOf(size_t layer, Loss loss) const {
    const float size = layers_[layer].range.magnitude();
    const auto suffers = [&](const SurveyedLayer& other) {
      if (loss == Loss::Overflow) return overflows(other);
      return loss == Loss::Underflow ? isTiny(other) : other.range.magnitude() >= size / 2;
    };
    std::vector<size_t> group = {layer};
    Trials::Choice isSeen(layers_.size());
    isSeen[layer] = true;
    for (size_t next = 0; next < group.size(); ++next) {
      for (const size_t other : neighboursOf(group[next])) {
        if (!isSeen[other] && suffers(layers_[other])) group.push_back(other);
        isSeen[other] = true;
      }
    }
    return group;
  }

  // Of the layers after it, the one whose error is the most times that of its operands.
  [[nodiscard]] std::optional<size_t> findMagnifier(size_t layer, const Variant& variant) const {
    constexpr double kOneRounding = 0x1p-13;
    const std::vector<double> errors = errorsOf(survey(variant, trials_.inputs()), layers_);
    std::optional<size_t> magnifier;
    double largest = 8;
    for (size_t i = layer + 1; i < layers_.size(); ++i) {
      double before = kOneRounding;
      for (const size_t producer : layers_[i].producers) before = std::max(before, errors[producer]);
      if (errors[i] / before <= largest) continue;
      largest = errors[i] / before;
      magnifier = i;
    }
    return magnifier;
  }

  [[nodiscard]] Culprit examine(size_t layer, double total) const {
    const Variant without = trials_.variant(spared_, layer);
    const Variant with = trials_.variant(spared_, layer + 1);
    const double before = trials_.errorOf(without);
    const double share = std::min(trials_.errorOf(with), 1.0) - before;
    Culprit culprit{layer, Loss::Digits, true};
    // The kind of rounding that does most of that harm. If none does, a constant is at fault.
    double largest = before + share / 4;
    for (const Loss loss : {Loss::Digits, Loss::Underflow, Loss::Overflow}) {
      PartialRounding rounding(layers_[layer].key(), loss);
      const double error = trials_.errorOf(without, &rounding);
      if (culprit.isInConstant) culprit.loss = rounding.ofConstants;
      if (error <= largest) continue;
      largest = error;
      culprit = {layer, loss, false};
    }
    culprit.group = groupOf(layer, culprit.loss);
    if (culprit.loss != Loss::Digits) return culprit;
    culprit.magnifier = findMagnifier(layer, with);
    if (culprit.magnifier && cancels(layers_[*culprit.magnifier])) culprit.loss = Loss::Cancellation;
    culprit.isOneOfMany = !culprit.magnifier && share < total / 8;
    return culprit;
  }

  const Trials& trials_;
  const Survey& layers_;
  double tolerance_;
  Trials::Choice spared_;
  std::vector<Culprit> found_;
};

}  // namespace

std::string_view nameOf(Loss loss) {
  return std::array{"overflow", "underflow", "cancellation", "lost digits"}[static_cast<size_t>(loss)];
}

std::vector<Culprit> findCulprits(const Trials& trials, const Outputs& rounded, double error,
                                  double tolerance) {
  if (trials.layers().empty()) return {};
  Inquiry inquiry(trials, tolerance);
  inquiry.findByEffect(error);
  inquiry.findAccomplices(rounded);
  return inquiry.finish();
}

}  // namespace zesim::sim::numerics

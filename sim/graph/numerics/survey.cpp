#include "sim/graph/numerics/survey.h"

#include <cmath>
#include <utility>

#include "sim/graph/compute/half.h"
#include "sim/graph/compute/scan.h"
#include "sim/graph/numerics/distance.h"

namespace zesim::sim::numerics {
namespace {

// A result has no gaps, so its memory is sampled, in whatever order its axes lie.
std::vector<float> sampleOf(const View& result) {
  constexpr int64_t kMostSampled = 8192;
  int64_t step = result.elements() / kMostSampled + 1;
  // So that it does not stay in a few channels.
  while (std::gcd(step, result.elements()) > 1 && step > 1) ++step;
  return readAll<float>({result.data, result.type, {result.elements() / step}, {step}});
}

// A bias leads if it is most of the result, and a scale if it is far from 1.
size_t findLeadingStage(const Plan& plan, const Layer& layer, float magnitude) {
  constexpr float kFar = 16;
  size_t leading = 0;
  for (size_t i = 1; i < layer.stages.size(); ++i) {
    for (const ValueId id : layer.stages[i].operands) {
      if (plan.values[id].home != Value::Home::Constant) continue;
      const float size = extremesOf(plan.constants[plan.values[id].index].source.view).magnitude();
      if (layer.stages[i].label.type == "Add" ? size >= magnitude / 2 : size > kFar || size < 1 / kFar)
        leading = i;
    }
  }
  return leading;
}

class Surveyor final : public Observer {
 public:
  [[nodiscard]] bool watchesResults() const override { return true; }

  void resultReady(const Plan& plan, const Sighting& sighting) override {
    const Layer& layer = sighting.layer;
    const View& result = sighting.result;
    const Layer::Stage& head = layer.head();
    SurveyedLayer seen{.isInput = layer.convertsInput, .holdsFloats = isFloat(result.type)};
    for (const Layer::Stage& stage : layer.stages) seen.stages.push_back(stage.label);
    for (const ValueId id : head.operands) {
      if (plan.values[id].home == Value::Home::Workspace)
        seen.producers.push_back(producers_[plan.values[id].index]);
    }
    seen.isSquare = head.label.type == "Power" || head.label.type == "SquaredDifference" ||
                    (head.label.type == "Multiply" && head.operands[0] == head.operands[1]);
    // A delegated layer's result is a block of bytes, from which later layers take its outputs.
    if (head.label.type != "Delegated") {
      seen.range = extremesOf(result);
      seen.sample = sampleOf(result);
    }
    seen.isMasked = seen.holdsFloats && seen.range.least < -kLargestHalf / 2 && handsOnMask(plan, sighting);
    seen.leadingStage = findLeadingStage(plan, layer, seen.range.magnitude());
    producers_.resize(std::max(producers_.size(), plan.bufferBytes.size()));
    producers_[plan.values[layer.result].index] = layers.size();
    layers.push_back(std::move(seen));
  }

  Survey layers;

 private:
  bool handsOnMask(const Plan& plan, const Sighting& sighting) {
    if (std::exchange(planOfSlack_, &plan) != &plan) slack_.emplace(plan, SlackMap::For::Masks);
    return slack_->ofResult(sighting.layer).below <= kLargestHalf && readsMask(plan, sighting) &&
           (!sighting.layer.convertsInput || Excess::of(sighting.result).mayBeMask());
  }

  std::vector<size_t> producers_;  // by buffer
  const Plan* planOfSlack_ = nullptr;
  std::optional<SlackMap> slack_;
};

}  // namespace

Survey survey(const Variant& variant, const Inputs& inputs) {
  Surveyor surveyor;
  variant.run(inputs, &surveyor);
  return std::move(surveyor.layers);
}

std::vector<double> errorsOf(const Survey& actual, const Survey& exact) {
  std::vector<double> errors(exact.size(), 1);
  for (size_t i = 0; i < std::min(actual.size(), exact.size()); ++i)
    errors[i] = distance(actual[i].sample, exact[i].sample);
  return errors;
}

}  // namespace zesim::sim::numerics

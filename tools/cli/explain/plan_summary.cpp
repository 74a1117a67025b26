#include "tools/cli/explain/plan_summary.h"

#include <cmath>

#include "sim/core/text/text.h"

namespace zesim::cli {
namespace {

// One layer of the model may be several of the plan, of which the first gets its time.
sim::Estimate::OfLayer takeEstimate(std::map<std::string, sim::Estimate::OfLayer>& unclaimed,
                                    const sim::Layer& layer) {
  sim::Estimate::OfLayer sum;
  for (const sim::Layer::Stage& stage : layer.stages) {
    const auto found = unclaimed.extract(stage.label.name);
    if (found.empty()) continue;
    sum.microseconds += found.mapped().microseconds;
    if (sum.strategy.empty()) sum.strategy = found.mapped().strategy;
  }
  return sum;
}

}  // namespace

std::string_view LayerSummary::strategy() const {
  if (refused) return "refused";
  return modelled() ? nameOf(layer->strategy) : "not modelled";
}

PlanSummary PlanSummary::of(const sim::Plan& plan, std::string model, const sim::Judge& judge,
                            const sim::Judgement& judgement) {
  PlanSummary summary{&plan, std::move(model), judge, judgement};
  auto unclaimed = judgement.estimate.value_or(sim::Estimate()).layers;
  for (const sim::Layer& layer : plan.layers) {
    LayerSummary& row =
        summary.layers.emplace_back(LayerSummary{&layer, "", plan.values[layer.result].shape});
    for (const sim::Layer::Stage& stage : layer.stages)
      row.ops += (row.ops.empty() ? "" : "+") + stage.label.type;
    if (judgement.estimate) row.estimate = takeEstimate(unclaimed, layer);
    for (const sim::Piece& piece : layer.pieces) {
      row.clusters = std::max(row.clusters, piece.segments.size());
      row.peakBytes = std::max(row.peakBytes, piece.bytes);
    }
  }
  for (const sim::RefusedLayer& refusal : plan.refusals) {
    summary.layers[refusal.layer].refused = true;
    summary.refusals.push_back(sim::Explanation::of(plan, refusal));
  }
  return summary;
}

std::vector<sim::Explanation> PlanSummary::allRefusals() const {
  if (judgement.isAccepted() || !refusals.empty()) return refusals;
  return {sim::Explanation{judgement.layer, judgement.phrase, {judgement.explanation, judgement.remedy}}};
}

std::string PlanSummary::machine() const {
  return fmt::format("{}: {} of {} bytes", toString(plan->profile), sim::counted(plan->clusters, "cluster"),
                     sim::grouped(budget()));
}

std::string PlanSummary::latency() const {
  if (!judgement.estimate) return {};
  return fmt::format("It estimates a latency of {} us, which no device has confirmed.",
                     sim::grouped(std::llround(judgement.estimate->microseconds)));
}

std::string PlanSummary::verdict() const {
  const auto outcome = static_cast<size_t>(judgement.outcome);
  if (judge.intel != nullptr)
    return fmt::format("Intel's compiler {} {} this model.", judge.intel->name(),
                       std::array{"accepts", "refuses", "crashes on", "hangs on"}[outcome]);
  if (!judgement.isAccepted())
    return fmt::format("Intel's compiler would {} this model.",
                       judgement.outcome == sim::Judgement::Outcome::Refused ? "refuse" : "crash on");
  const auto others = std::ranges::count(layers, false, &LayerSummary::modelled);
  const std::string all = sim::counted(std::ssize(layers), "device layer");
  if (others == 0) return fmt::format("The model can be tiled, in {}.", all);
  return fmt::format("Nothing is refused. Not modelled, but run all the same: {} of {}.", others, all);
}

}  // namespace zesim::cli

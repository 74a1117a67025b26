#include "tools/cli/explain/plan_summary.h"

#include "sim/core/text/text.h"

namespace zesim::cli {

std::string_view LayerSummary::strategy() const {
  if (refused) return "refused";
  return modelled() ? nameOf(layer->strategy) : "not modelled";
}

PlanSummary PlanSummary::of(const sim::Plan& plan, std::string model) {
  PlanSummary summary{&plan, std::move(model)};
  for (const sim::Layer& layer : plan.layers) {
    LayerSummary& row =
        summary.layers.emplace_back(LayerSummary{&layer, "", plan.values[layer.result].shape});
    for (const sim::Layer::Stage& stage : layer.stages)
      row.ops += (row.ops.empty() ? "" : "+") + stage.label.type;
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

std::string PlanSummary::machine() const {
  return fmt::format("{}: {} of {} bytes", toString(plan->profile), sim::counted(plan->clusters, "cluster"),
                     sim::grouped(budget()));
}

std::string PlanSummary::verdict() const {
  if (!refusals.empty()) return "Intel's compiler would refuse this model.";
  const auto others = std::ranges::count(layers, false, &LayerSummary::modelled);
  const std::string all = sim::counted(std::ssize(layers), "device layer");
  if (others == 0) return fmt::format("The model can be tiled, in {}.", all);
  return fmt::format("Nothing is refused. Not modelled, but run all the same: {} of {}.", others, all);
}

}  // namespace zesim::cli

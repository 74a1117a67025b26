#pragma once

#include "sim/graph/judge/data/judgement.h"
#include "sim/graph/plan/tiling/refusal.h"

namespace zesim::cli {

// What `zesim explain` says of one layer, in any of its formats.
struct LayerSummary {
  const sim::Layer* layer;
  std::string ops;  // such as "Convolution+Add+ReLU"
  sim::Dims shape;
  size_t clusters = 0;
  int64_t peakBytes = 0;
  bool refused = false;
  sim::Estimate::OfLayer estimate;  // Intel's, for all its stages

  [[nodiscard]] const std::string& name() const { return layer->head().label.name; }
  [[nodiscard]] bool modelled() const { return layer->notModelled.empty(); }
  // Whether its pieces, clusters and bytes mean anything.
  [[nodiscard]] bool isTiled() const { return modelled() && !refused; }
  // "refused", "not modelled", or the strategy's name.
  [[nodiscard]] std::string_view strategy() const;
};

// Points into the plan.
struct PlanSummary {
  const sim::Plan* plan;
  std::string model;
  sim::Judge judge;
  sim::Judgement judgement;
  std::vector<LayerSummary> layers;
  std::vector<sim::Explanation> refusals;

  static PlanSummary of(const sim::Plan& plan, std::string model, const sim::Judge& judge,
                        const sim::Judgement& judgement);

  [[nodiscard]] int64_t budget() const { return plan->profile.device->tiling->budget; }
  [[nodiscard]] int64_t percentOfBudget(int64_t bytes) const { return sim::ceilDiv(100 * bytes, budget()); }
  // "Lunar Lake, driver 1.32.1: 4 clusters of 1,470,976 bytes".
  [[nodiscard]] std::string machine() const;
  // Of Intel's estimate, and empty without one.
  [[nodiscard]] std::string latency() const;
  // One sentence.
  [[nodiscard]] std::string verdict() const;
  // The planner's refusals. If it has none and the judge refuses, the judge's reason in that form.
  [[nodiscard]] std::vector<sim::Explanation> allRefusals() const;
};

std::string toText(const PlanSummary& summary);
std::string toJson(const PlanSummary& summary);
// One page that needs no other file.
std::string toHtml(const PlanSummary& summary);

}  // namespace zesim::cli

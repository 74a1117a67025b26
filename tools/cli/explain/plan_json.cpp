#include <nlohmann/json.hpp>

#include "tools/cli/explain/plan_summary.h"

namespace zesim::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kPlanVersion = 1;

Json listOf(const sim::Dims& dims) { return std::vector(dims.begin(), dims.end()); }
Json jsonOf(const sim::Box& box) { return {{"origin", listOf(box.origin)}, {"shape", listOf(box.shape)}}; }

Json jsonOf(const sim::Layer::Stage& head, const sim::Piece& piece) {
  Json segments = Json::array();
  for (const sim::Segment& segment : piece.segments) {
    Json windows = Json::array();
    for (size_t i = 0; i < head.operands.size(); ++i)
      windows.push_back(jsonOf(head.op->window(i, segment.result)));
    segments.push_back(
        {{"cluster", segment.cluster}, {"result", jsonOf(segment.result)}, {"windows", windows}});
  }
  return {{"result", jsonOf(piece.result)}, {"bytes", piece.bytes}, {"segments", segments}};
}

Json jsonOf(const LayerSummary& row) {
  Json json = {{"name", row.name()},         {"ops", row.ops},
               {"shape", listOf(row.shape)}, {"engine", nameOf(row.layer->engine)},
               {"strategy", row.strategy()}, {"modelled", row.modelled()}};
  if (!row.modelled()) json["reason"] = row.layer->notModelled;
  json["clusters"] = row.clusters;
  json["peak_bytes"] = row.peakBytes;
  if (row.estimate.microseconds > 0) json["compiler_estimate_us"] = row.estimate.microseconds;
  if (!row.estimate.strategy.empty()) json["compiler_strategy"] = row.estimate.strategy;
  json["pieces"] = Json::array();
  for (const sim::Piece& piece : row.layer->pieces)
    json["pieces"].push_back(jsonOf(row.layer->head(), piece));
  return json;
}

Json jsonOf(const sim::Explanation& refusal) {
  constexpr std::array kKinds = {"height", "channels", "tiles", "driver"};
  Json remedies = Json::array();
  for (const sim::Remedy& remedy : refusal.remedies) {
    remedies.push_back({{"change", kKinds[static_cast<size_t>(remedy.kind)]}, {"to", remedy.value}});
  }
  return {{"layer", refusal.layer},
          {"compiler_message", refusal.compilerMessage},
          {"reasoning", refusal.reasoning},
          {"remedies", remedies}};
}

}  // namespace

std::string toJson(const PlanSummary& summary) {
  const auto [device, release] = summary.plan->profile;
  Json json = {{"version", kPlanVersion},
               {"model", summary.model},
               {"device", device->name},
               {"driver", toString(release->version)},
               {"compiler", release->tiling->name},
               {"clusters", summary.plan->clusters},
               {"budget", summary.budget()},
               {"refusals", Json::array()},
               {"layers", Json::array()}};
  for (const sim::Explanation& refusal : summary.allRefusals()) json["refusals"].push_back(jsonOf(refusal));
  const sim::Judgement& judgement = summary.judgement;
  json["judge"] = toString(summary.judge);
  json["verdict"] = nameOf(judgement.outcome);
  if (judgement.estimate) json["compiler_estimate_us"] = judgement.estimate->microseconds;
  for (const LayerSummary& layer : summary.layers) json["layers"].push_back(jsonOf(layer));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace zesim::cli

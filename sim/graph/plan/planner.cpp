#include "sim/graph/plan/planner.h"

#include "sim/graph/plan/delegation.h"
#include "sim/graph/plan/dequantize.h"
#include "sim/graph/plan/fold.h"
#include "sim/graph/plan/front_end.h"
#include "sim/graph/plan/place.h"
#include "sim/graph/plan/shared_heads.h"
#include "sim/graph/plan/tile.h"

namespace zesim::sim {

Plan makePlan(const Model& model, const CompileOptions& options) {
  checkFrontEnd(model, options.profile);
  std::vector<Argument> arguments = findArguments(model, options);
  Dataflow flow = foldConstants(model, arguments, options.delegates);
  fuseDequantization(flow);
  shareHeads(flow);
  flow.prune();
  delegate(flow, model);
  flow.prune();
  Plan plan = place(flow, fuse(flow, options.higherPrecision), std::move(arguments), options.roundsToHalf);
  plan.delegatedLayers = flow.delegatedLayers;
  tile(plan, options.profile, options.clusters);
  return plan;
}

}  // namespace zesim::sim

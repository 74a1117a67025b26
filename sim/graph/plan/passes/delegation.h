#pragma once

#include <functional>

#include "sim/graph/plan/data/dataflow.h"

namespace zesim::sim {

// "Roll-7 (layer 'turn' and 2 more), DFT-7 (layer 'spectrum')".
std::string listByOp(const std::vector<const Node*>& nodes);

// For steps without an op, in their order: those that run them together on OpenVINO's CPU plugin.
std::vector<FlowStep> delegateTogether(Dataflow& flow, const Model& model, std::span<const FlowStep> steps,
                                       const std::function<bool(TensorId)>& isWanted);

// Replaces all steps without an op, in as few parts as the order of the others allows.
void delegate(Dataflow& flow, const Model& model);

}  // namespace zesim::sim

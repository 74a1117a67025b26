#pragma once

#include "sim/graph/judge/data/judgement.h"
#include "sim/graph/plan/data/plan.h"

// The built-in judge.
namespace zesim::sim {

// What that version of Intel's compiler would hold against a model, in the order in which it would meet it.
std::vector<Judgement> applyRules(const Model& model, const CompileOptions& options, const Version& compiler);

// The first refusal of a plan that has some.
Judgement judgeTiling(const Plan& plan);

}  // namespace zesim::sim

#pragma once

#include "sim/graph/ir/container.h"
#include "sim/graph/judge/data/judgement.h"
#include "sim/graph/plan/data/plan.h"

namespace zesim::sim {

// A model before the judge that the options name, and zesim's plan for it.
struct Compilation {
  Judgement judgement;
  // Of a model that is accepted, or refused only for its tiling. It points into the weights.
  std::optional<Plan> plan;
  // Why an accepted model has no plan. If the judge is the built-in one, it has then not seen everything.
  std::optional<Error> gap;

  // Throws if the model is malformed, or Intel's compiler gives no verdict.
  static Compilation of(const ModelFiles& files, const CompileOptions& options, bool wantsEstimate = false);
};

// The same judgement, without planning where that is not needed for it.
Judgement judgeModel(const ModelFiles& files, const CompileOptions& options);

}  // namespace zesim::sim

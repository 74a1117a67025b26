#pragma once

#include "sim/graph/ir/container.h"
#include "sim/graph/judge/data/judgement.h"
#include "sim/graph/plan/data/options.h"

namespace zesim::sim {

// The judgement of Intel's compiler. Throws as runBridge does.
Judgement askIntel(const ModelFiles& model, const CompileOptions& options, bool wantsEstimate);

// Throws unless it compiles a single ReLU.
void requireSoundCompiler(const Judge& judge, const DeviceProfile& device);

// Throws Problem::BadSetting if no graph could get a verdict: a part is missing, and none is cached.
void requireIntelCompiler(const IntelCompiler& compiler);

}  // namespace zesim::sim

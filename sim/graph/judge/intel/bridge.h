#pragma once

#include "sim/core/settings/compiler.h"
#include "sim/graph/ir/container.h"
#include "sim/graph/judge/data/judgement.h"

namespace zesim::sim {

struct BridgeRequest {
  ModelFiles model;
  std::string flags;
  const DeviceProfile* device;
  Judge judge;
};

// Runs Intel's compiler once. Throws Problem::BadSetting if a part is not installed, and
// Problem::NotSimulated for any ending that says nothing of the model.
Judgement runBridge(const BridgeRequest& request);

// Throws Problem::NotSimulated.
[[noreturn]] void failBridge(const IntelCompiler& compiler, std::string_view cause);

}  // namespace zesim::sim

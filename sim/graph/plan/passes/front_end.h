#pragma once

#include "sim/core/settings/profile.h"
#include "sim/graph/ir/model.h"

namespace zesim::sim {

// Refuses what Intel's compiler refuses before it plans, with its key phrase. Only then does it throw
// for what the device would take and zesim cannot hold.
void checkFrontEnd(const Model& model, const Profile& profile);

}  // namespace zesim::sim

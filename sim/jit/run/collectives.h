#pragma once

#include "sim/jit/common/description.h"

namespace zesim::sim::jit {

// Gives each of a group's or sub-group's items that waits at collective `site` its result.
void resolve(const KernelDescription& kernel, uint64_t site, std::span<ItemState> items);

// Of the sub-group collectives at which the items wait, the one that a device which runs them in step would
// reach next after `last`. ItemState::kFinished if there is none.
uint64_t nextInSubGroup(const KernelDescription& kernel, std::span<const ItemState> items, uint64_t last);

}  // namespace zesim::sim::jit

#pragma once

#include <span>

#include "sim/commands/graph_signature.h"

// Rules on calls that make no command. The objects tell these what happened.
namespace zesim::sim {

// A set call drops the earlier strides of its argument (rule V4). `unused` are such that no append had taken.
void reportStridesDropped(std::string_view call, const GraphSignature::Argument& argument,
                          std::span<const uint32_t> unused);

// Intel's driver has no lock on lists, graphs and kernels (rule T3).
void reportSimultaneousUse(std::string_view call, std::string_view kind);
void reportOtherThreadsArgument(std::string_view call, const GraphSignature::Argument& argument);

// A fence stays signalled until it is reset (rule F3).
void reportFenceNotReset(std::string_view call);

// For a chain that the driver does not follow (rules A7 and A8): warns if it starts with the strides
// property. `chain` may be garbage.
void checkUnfollowedChain(std::string_view call, const void* chain, std::string_view remedy);
inline constexpr std::string_view kAskTheArgument = "Chain it to an argument's properties instead.";

void reportCounterBasedPoolIgnored(std::string_view call);

}  // namespace zesim::sim

#include "sim/checks/calls.h"

#include <fmt/ranges.h>

#include "sim/core/findings/findings.h"
#include "sim/core/system/pages.h"
#include "zesim/abi/graph.h"

namespace zesim::sim {

void reportStridesDropped(std::string_view call, const GraphSignature::Argument& argument,
                          std::span<const uint32_t> unused) {
  report(Rule::StridesDropped,
         "{} dropped the strides [{}] of {}, which no append had used. Pass the address and the strides in "
         "one chain to pfnSetArgumentValue2.",
         call, fmt::join(unused.first(std::min(argument.shape.size(), unused.size())), ", "), argument.title);
}

void reportSimultaneousUse(std::string_view call, std::string_view kind) {
  report(Rule::UnlockedUse, "{} changed a {} while another thread was using it. Put one lock around both.",
         call, kind);
}

void reportOtherThreadsArgument(std::string_view call, const GraphSignature::Argument& argument) {
  report(Rule::UnlockedUse,
         "{} records another thread's value for {}, which replaced this thread's. Arguments belong to the "
         "graph: hold one lock from the first set call to the append.",
         call, argument.title);
}

void reportFenceNotReset(std::string_view call) {
  report(Rule::FenceNotReset,
         "{} got a fence that was not reset after its last use. Once signalled, it ends every wait at once. "
         "Call zeFenceReset first.",
         call);
}

void checkUnfollowedChain(std::string_view call, const void* chain, std::string_view remedy) {
  // It may be a wild pointer.
  uint32_t stype = 0;
  if (chain == nullptr || copyWhileReadable(&stype, chain, sizeof stype) != sizeof stype) return;
  if (stype != abi::ze_graph_argument_property_strides_t::kType) return;
  report(Rule::PropertyUnfilled, "{} succeeded, but left the chained strides property as it was. {}", call,
         remedy);
}

void reportCounterBasedPoolIgnored(std::string_view call) {
  report(Rule::IgnoredByDriver,
         "{} was asked for counter-based events, which the NPU's driver lacks. These are ordinary ones, and "
         "stay signalled until they are reset.",
         call);
}

}  // namespace zesim::sim

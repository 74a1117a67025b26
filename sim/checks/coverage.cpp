// Counts what ran, so that a test which exercised nothing does not look like one that passed.
#include "sim/checks/coverage.h"

#include "sim/checks/checks.h"
#include "sim/core/findings/findings.h"

namespace zesim::sim {
namespace {

class CoverageCheck final : public Check {
 public:
  void finish(Step& step, const Completion& /*completion*/, const Clock& /*horizon*/) override {
    const Command& command = *step.command;
    count(Stat::Commands);
    if (const auto* kernel = command.as<LaunchKernel>())
      count(Stat::KernelLaunches, kernel->hasGroups ? 1 : 0);
    const auto* graph = command.as<RunGraph>();
    if (graph == nullptr) return;
    int64_t strided = 0;
    for (size_t i = 0; i < command.accesses.size(); ++i)
      strided += graph->given[i].strides.empty() || command.accesses[i].view.isDense() ? 0 : 1;
    count(Stat::Executions);
    count(Stat::StridedBindings, strided);
    (strided > 0 ? graph->signature->ranStrided : graph->signature->ranDense)
        .store(true, std::memory_order_relaxed);
  }
};

}  // namespace

std::unique_ptr<Check> makeCoverageCheck() { return std::make_unique<CoverageCheck>(); }

void checkStridesWereBound(const GraphSignature& graph) {
  const auto enabled = std::ranges::find(graph.arguments, true, &GraphSignature::Argument::acceptsStrides);
  if (enabled == graph.arguments.end() || !graph.ranDense || graph.ranStrided) return;
  report(Rule::StridesNeverBound,
         "{} is named in NPU_ENABLE_STRIDES_FOR, but its graph only ever ran on dense arguments.",
         enabled->title);
}

}  // namespace zesim::sim

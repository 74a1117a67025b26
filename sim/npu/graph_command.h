#pragma once

#include "sim/driver/command.h"
#include "sim/npu/graph.h"
#include "sim/npu/profiling.h"

namespace zesim::sim {

// A recorded execution of a graph, with its own copy of the bindings (rules V7 and T4).
class GraphCommand final : public MutableCommand {
 public:
  // `query` may be null.
  GraphCommand(Graph& graph, std::shared_ptr<Context> context, std::shared_ptr<ProfilingQuery> query);

  [[nodiscard]] const CompiledGraph& graph() const { return *graph_; }
  // Takes effect, and is checked, at the next submission (rules U6 and U9).
  void update(uint32_t index, const Binding& binding);
  std::shared_ptr<const Work> freeze() override;

 private:
  [[nodiscard]] std::shared_ptr<const Work> bind(ze_result_t refusal) const;

  std::shared_ptr<const CompiledGraph> graph_;
  std::shared_ptr<Context> context_;
  std::shared_ptr<ProfilingQuery> query_;
  std::mutex mutex_;
  std::vector<Binding> bindings_;
  bool updated_ = false;
  std::shared_ptr<const Work> work_;
};

}  // namespace zesim::sim

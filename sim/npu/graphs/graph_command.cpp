#include "sim/npu/graphs/graph_command.h"

namespace zesim::sim {

GraphCommand::GraphCommand(Graph& graph, std::shared_ptr<Context> context,
                           std::shared_ptr<const GraphPayload> payload)
    : signature_(graph.signature()),
      payload_(std::move(payload)),
      context_(std::move(context)),
      keepsStrides_(graph.keepsStrides),
      bindings_(graph.takeBindings()),
      command_(bindGraph(signature_, payload_, bindings_, *context_, ZE_RESULT_ERROR_UNINITIALIZED)) {}

void GraphCommand::update(uint32_t index, const Binding& binding) {
  const std::scoped_lock lock(mutex_);
  if (binding.strides) {
    bindings_[index] = binding;
  } else {
    bindings_[index].address = binding.address;
    if (!keepsStrides_) bindings_[index].dropStrides();
  }
  updated_ = true;
}

// Rule U7: a refused update is tried once. The next submission runs the old bindings, and the bad
// address comes up again with the next update.
SharedCommand GraphCommand::freeze() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(updated_, false))
    command_ = bindGraph(signature_, payload_, bindings_, *context_, ZE_RESULT_ERROR_UNKNOWN);
  return command_;
}

}  // namespace zesim::sim

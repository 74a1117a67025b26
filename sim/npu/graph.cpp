#include "sim/npu/graph.h"

#include "sim/driver/chain.h"

namespace zesim::sim {

const Argument& argumentAt(const CompiledGraph& graph, uint32_t index) {
  refuseUnless(index < graph.arguments().size(), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "There is no argument {}: the graph has {}, inputs first and then outputs.", index,
               graph.arguments().size());
  return graph.arguments()[index];
}

Graph::Graph(std::shared_ptr<const CompiledGraph> compiled, Bytes binary, uint32_t flags)
    : compiled_(std::move(compiled)),
      binary_(binary),
      flags_(flags | (compiled_->profiles() ? abi::kProfilingEnabled : 0)),
      bindings_(compiled_->arguments().size()) {}

// Rule V4: from here on the argument's earlier strides are gone, even if the call then fails.
Binding& Graph::beginSet(uint32_t index, const void* value) {
  requirePointer(value, "the value");
  argumentAt(*compiled_, index);
  bindings_[index].strides.reset();
  return bindings_[index];
}

// Rule V1.
void Graph::setAddress(uint32_t index, const void* address) {
  const std::scoped_lock lock(mutex_);
  beginSet(index, address).address = address;
}

// Rules V2, V5 and S3. Each struct takes effect as it is met, as in Intel's driver (rule V6).
void Graph::setChain(uint32_t index, const void* chain) {
  const std::scoped_lock lock(mutex_);
  Binding& binding = beginSet(index, chain);
  const Argument& argument = argumentAt(*compiled_, index);
  walkChain(chain, [&](Link link) {
    if (const auto* tensor = link.as<abi::ze_graph_argument_value_tensor_t>()) {
      binding.address = tensor->pTensor;
    } else if (const auto* strides = link.as<abi::ze_graph_argument_value_strides_t>()) {
      refuseUnless(argument.acceptsStrides, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                   "{} takes no strides. Name it in NPU_ENABLE_STRIDES_FOR when compiling.",
                   toString(argument));
      binding.strides = std::to_array(strides->userStrides);
    } else {
      link.refuseAsUnknown();
    }
  });
}

std::vector<Binding> Graph::bindings() const {
  const std::scoped_lock lock(mutex_);
  return bindings_;
}

}  // namespace zesim::sim

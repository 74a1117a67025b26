#include "sim/npu/graphs/graph.h"

#include "sim/checks/coverage.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"

namespace zesim::sim {

void checkArgumentIndex(const GraphSignature& graph, uint32_t index) {
  refuseUnless(index < graph.arguments.size(), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "There is no argument {}: the graph has {}, inputs first and then outputs.", index,
               graph.arguments.size());
}

const Argument& argumentAt(const CompiledGraph& graph, uint32_t index) {
  checkArgumentIndex(*graph.signature(), index);
  return graph.arguments()[index];
}

Graph::Graph(std::shared_ptr<const CompiledGraph> compiled, Bytes binary, uint32_t flags)
    : signature_(compiled->signature()),
      compiled_(std::move(compiled)),
      binary_(binary),
      flags_(flags | (compiled_->profiles() ? abi::kProfilingEnabled : 0)),
      bindings_(compiled_->arguments().size()),
      sinceAppend_(bindings_.size()) {}

Graph::Graph(std::shared_ptr<const GraphSignature> signature)
    : signature_(std::move(signature)),
      bindings_(signature_->arguments.size()),
      sinceAppend_(bindings_.size()) {}

void Graph::retire() { checkStridesWereBound(*signature()); }

void Graph::set(uint32_t index, const void* value,
                const std::function<void(Binding&, const GraphSignature::Argument&)>& apply) {
  requirePointer(value, "the value");
  checkArgumentIndex(*signature(), index);
  const GraphSignature::Argument& argument = signature()->arguments[index];
  const auto lock = mutex_.toChange();
  Binding& binding = bindings_[index];
  SinceAppend& history = sinceAppend_[index];
  const std::optional<UserStrides> unused =
      std::exchange(history.hasStrides, false) ? binding.strides : std::nullopt;
  if (history.setter != std::this_thread::get_id())
    history.displaced = std::exchange(history.setter, std::this_thread::get_id());
  // Rule V4: from here on the argument's earlier strides are gone, even if the call then fails.
  binding.dropStrides();
  apply(binding, argument);
  history.hasStrides = binding.strides.has_value();
  if (unused && !binding.strides) reportStridesDropped(currentCall, argument, *unused);
}

// The value is the address itself, and never a struct (rule V1).
void Graph::setAddress(uint32_t index, const void* address) {
  set(index, address, [&](Binding& binding, const GraphSignature::Argument&) { binding.address = address; });
}

// Tensor and strides structs come in any order, or alone, and each takes effect as it is met (rules V2, V5
// and V6). Only driver 1.30.0 takes strides for an argument that was not compiled for them (rules S3 and R4).
void Graph::setChain(uint32_t index, const void* chain) {
  set(index, chain, [&](Binding& binding, const GraphSignature::Argument& argument) {
    walkChain(chain, [&](Link link) {
      if (const auto* tensor = link.as<abi::ze_graph_argument_value_tensor_t>()) {
        binding.address = tensor->pTensor;
      } else if (const auto* strides = link.as<abi::ze_graph_argument_value_strides_t>()) {
        refuseUnless(
            argument.acceptsStrides || profile().has(Feature::FirstStrides), ZE_RESULT_ERROR_INVALID_ARGUMENT,
            "{} takes no strides. Name it in NPU_ENABLE_STRIDES_FOR when compiling.", argument.title);
        binding = {binding.address, std::to_array(strides->userStrides)};
      } else {
        link.refuseAsUnknown();
      }
    });
  });
}

std::vector<Binding> Graph::takeBindings() {
  const auto lock = mutex_.toRead();
  for (uint32_t i = 0; i < sinceAppend_.size(); ++i) {
    if (std::exchange(sinceAppend_[i], {}).displaced == std::this_thread::get_id())
      reportOtherThreadsArgument(currentCall, signature()->arguments[i]);
  }
  return bindings_;
}

}  // namespace zesim::sim

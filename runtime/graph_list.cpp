#include "graph_list.h"

namespace zesim::detail {
namespace {

// Version 1.0 of mutable lists has other numbers.
bool hasCoreMutation(const Context& context) { return context.info.mutableLists >= ZE_MAKE_VERSION(1, 1); }

}  // namespace

GraphList::GraphList(const Context& context, abi::ze_graph_handle_t graph,
                     const std::vector<Argument>& arguments)
    : List(context, context.info.mutableLists != 0),
      context_(context),
      graph_(graph),
      arguments_(arguments),
      bound_(arguments.size()),
      staging_(arguments.size()) {}

const View& GraphList::staging(const std::shared_ptr<Context>& context, size_t argument) {
  std::optional<Buffer>& buffer = staging_[argument];
  if (!buffer) buffer = allocate(context, arguments_[argument].type, arguments_[argument].shape);
  return buffer->view();
}

Rebinding GraphList::bind(const std::vector<const View*>& views) {
  changed_.clear();
  for (uint32_t i = 0; i < views.size(); ++i) {
    Bound wanted{views[i]->memory()->id, views[i]->data()};
    if (arguments_[i].acceptsStrides) std::ranges::reverse_copy(views[i]->strides(), wanted.strides.begin());
    if (std::exchange(bound_[i], wanted) != wanted) changed_.push_back(i);
  }
  if (recorded_ && changed_.empty()) return Rebinding::Unchanged;
  if (recorded_ && context_.info.mutableLists != 0) {
    mutate();
    return Rebinding::Mutated;
  }
  record();
  return Rebinding::Recorded;
}

// An argument that takes strides always gets them, dense ones too: driver 1.30.0 would keep the last (rule
// R3).
abi::ze_graph_argument_value_strides_t GraphList::stridesOf(uint32_t argument) const {
  abi::ze_graph_argument_value_strides_t strides{};
  std::ranges::copy(bound_[argument].strides, strides.userStrides);
  return strides;
}

void GraphList::record() {
  const LevelZero& ze = levelZero();
  if (recorded_) ZESIM_CALL(ze, zeCommandListReset, handle.get());
  for (uint32_t i = 0; i < bound_.size(); ++i) {
    if (arguments_[i].acceptsStrides) {
      // In one call, since every set call drops earlier strides (rule V4).
      auto strides = stridesOf(i);
      const abi::ze_graph_argument_value_tensor_t tensor{.pNext = &strides, .pTensor = bound_[i].address};
      ZESIM_CALL(*context_.graphs, pfnSetArgumentValue2, graph_, i, &tensor);
    } else {
      ZESIM_CALL(*context_.graphs, pfnSetArgumentValue, graph_, i, bound_[i].address);
    }
  }
  // Level Zero lets two submissions overlap, and the runtime promises that they run in order.
  ZESIM_CALL(ze, zeCommandListAppendBarrier, handle.get(), nullptr, 0, nullptr);
  if (context_.info.mutableLists != 0) {
    const abi::ze_mutable_command_id_exp_desc_t descriptor{
        .flags =
            hasCoreMutation(context_) ? abi::kMutateGraphArguments : abi::kMutateGraphArgumentsDeprecated};
    ZESIM_CALL(ze, zeCommandListGetNextCommandIdExp, handle.get(), &descriptor, &commandId_);
  }
  ZESIM_CALL(*context_.graphs, pfnAppendGraphExecute, handle.get(), graph_, nullptr, nullptr, 0, nullptr);
  ZESIM_CALL(ze, zeCommandListClose, handle.get());
  recorded_ = true;
}

void GraphList::mutate() {
  for (size_t first = 0; first < changed_.size(); first += kPerCall) {
    void* chain = nullptr;
    for (size_t i = std::min(kPerCall, changed_.size() - first); i-- > 0;) {
      const uint32_t argument = changed_[first + i];
      if (arguments_[argument].acceptsStrides) {
        strides_[i] = stridesOf(argument);
        strides_[i].pNext = std::exchange(chain, &strides_[i]);
      }
      updates_[i] =
          Update{hasCoreMutation(context_) ? Update::kType : abi::kMutableGraphArgumentTypeDeprecated, chain,
                 commandId_, argument, bound_[argument].address};
      chain = &updates_[i];
    }
    const abi::ze_mutable_commands_exp_desc_t descriptor{.pNext = chain};
    ZESIM_CALL(levelZero(), zeCommandListUpdateMutableCommandsExp, handle.get(), &descriptor);
  }
  ZESIM_CALL(levelZero(), zeCommandListClose, handle.get());
}

}  // namespace zesim::detail

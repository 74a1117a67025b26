#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/list.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/graphs/graph_command.h"

namespace zesim::sim {
namespace {

struct Update {
  std::shared_ptr<GraphCommand> command;
  uint32_t index;
  Binding binding;
};

// The id must be a graph execution's (rule U4). Without a strides struct after it, the argument goes back to
// dense (rule U5).
Update readUpdate(const List& list, const abi::ze_mutable_graph_argument_exp_desc_t& argument) {
  const auto command = std::dynamic_pointer_cast<GraphCommand>(list.findMutable(argument.commandId));
  refuseUnless(command != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "Command {} of the list does not execute a graph.", argument.commandId);
  checkArgumentIndex(command->signature(), argument.argIndex);
  return {command, argument.argIndex, {argument.pArgValue}};
}

// A chain of argument structs, each with at most one strides struct after it (rule U3).
std::vector<Update> readUpdates(const List& list, const void* chain) {
  using ArgumentStruct = abi::ze_mutable_graph_argument_exp_desc_t;
  std::vector<Update> updates;
  walkChain(chain, [&](Link link) {
    if (const auto* argument = link.as<ArgumentStruct>();
        argument != nullptr && profile().has(Feature::CoreMutationStruct)) {
      updates.push_back(readUpdate(list, *argument));
    } else if (const auto* older = link.as<ArgumentStruct>(abi::kMutableGraphArgumentTypeDeprecated)) {
      updates.push_back(readUpdate(list, *older));
    } else if (const auto* strides = link.as<abi::ze_graph_argument_value_strides_t>();
               strides != nullptr && profile().has(Feature::Strides)) {
      refuseUnless(!updates.empty() && !updates.back().binding.strides, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                   "A strides struct must directly follow the graph argument struct that it belongs to.");
      updates.back().binding.strides = std::to_array(strides->userStrides);
    } else {
      link.refuseAsUnknown();
    }
  });
  refuseUnless(!updates.empty(), ZE_RESULT_ERROR_INVALID_ARGUMENT, "The chain of updates is empty.");
  return updates;
}

namespace entry {

// The flags must be exactly one of the two for graph arguments (rule U2).
void zeCommandListGetNextCommandIdExp(ze_command_list_handle_t handle,
                                      const abi::ze_mutable_command_id_exp_desc_t* descriptor,
                                      uint64_t* out) {
  const auto list = lookup<List>(handle);
  requirePointer(out, "the result");
  const uint32_t flags = required(descriptor, "the descriptor").flags;
  refuseUnless(flags == abi::kMutateGraphArgumentsDeprecated ||
                   (flags == abi::kMutateGraphArguments && profile().has(Feature::MutableLists11)),
               ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The flags are {:#x}, but must be the one flag for graph arguments.", flags);
  *out = list->nextCommandId();
}

void zeCommandListUpdateMutableCommandsExp(ze_command_list_handle_t handle,
                                           const abi::ze_mutable_commands_exp_desc_t* descriptor) {
  const auto list = lookup<List>(handle);
  requirePointer(descriptor, "the descriptor");
  list->requireMutable();
  refuseUnless(descriptor->flags == 0, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The flags are {:#x}, but must be 0.", descriptor->flags);
  for (const Update& update : readUpdates(*list, descriptor->pNext))
    update.command->update(update.index, update.binding);
}

}  // namespace entry
}  // namespace

void bindMutableListEntries(EntryTable& table) {
  ZESIM_BIND(table, zeCommandListGetNextCommandIdExp);
  ZESIM_BIND(table, zeCommandListUpdateMutableCommandsExp);
}

}  // namespace zesim::sim

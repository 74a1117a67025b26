#include "sim/driver/objects/list.h"

#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/event.h"

namespace zesim::sim {

void List::retire() {
  if (queue_) queue_->retire();
}

void List::endWithProcess() {
  if (queue_) queue_->endWithProcess();
}

SharedCommand List::makeSignal(ze_event_handle_t event, bool coversList) const {
  auto slot = lookup<Event>(event)->slot();
  refuseUnless(!slot->isCounterBased || isInOrder_, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "Only an in-order list can signal a counter-based event.");
  return makeControl(SignalEvent{std::move(slot), coversList});
}

ze_result_t List::append(const AppendEvents& events, const std::function<Commands()>& make,
                         uint64_t extraIds) {
  const auto own = [&](ze_event_handle_t event) { return events.wrapped ? unwrap<Event>(event) : event; };
  const auto lock = mutex_.toChange();
  refuseUnless(!closed_, ZE_RESULT_ERROR_NOT_AVAILABLE, "The list is closed. Reset it before appending.");
  refuseUnless(events.waitCount == 0 || events.waits != nullptr, ZE_RESULT_ERROR_INVALID_SIZE,
               "The number of wait events is {}, but the array is null.", events.waitCount);
  if (queue_) commands_.clear();
  if (queue_ && machine().personality.hasNpuQuirks) {
    // The NPU's refuses events here, and waits for its earlier work (rules L11 and L10).
    refuseUnless(
        mirroring != nullptr || (events.waitCount == 0 && events.signal == nullptr),
        ZE_RESULT_ERROR_UNINITIALIZED,
        "An immediate list takes no events as parameters of an append. Append the wait or signal by itself.");
    if (const ze_result_t result = queue_->synchronize(UINT64_MAX); result != ZE_RESULT_SUCCESS)
      return result;
  }
  const SharedCommand signal = events.signal == nullptr ? nullptr : makeSignal(own(events.signal), false);
  const uint64_t id = idCount();
  for (uint32_t i = 0; i < events.waitCount; ++i)
    commands_.emplace_back(makeControl(WaitForEvent{lookup<Event>(own(events.waits[i]))->slot()}));
  for (Recorded& command : make()) {
    // The id that was asked for before the append, and the position after its waits, both name it.
    if (const auto* updatable = std::get_if<std::shared_ptr<MutableCommand>>(&command);
        updatable != nullptr && isMutable_)
      byId_[id] = byId_[idCount()] = *updatable;
    commands_.push_back(std::move(command));
  }
  extraIds_ += extraIds;
  if (signal) commands_.emplace_back(signal);
  if (!queue_) return ZE_RESULT_SUCCESS;
  const auto takeCommands = [this](size_t /*list*/) {
    FrozenList frozen = freeze();
    commands_.clear();
    return frozen;
  };
  return queue_->execute(1, takeCommands, nullptr);
}

ze_result_t List::appendBarrier(const AppendEvents& events) {
  return append(events, [&] {
    return Commands{makeControl(events.waitCount == 0 ? Operation(Barrier{}) : Nothing{})};
  });
}

ze_result_t List::appendTogether(const AppendEvents& events, Commands commands) {
  return append({nullptr, events.waitCount, events.waits}, [&] {
    if (events.signal != nullptr) commands.emplace_back(makeSignal(events.signal, commands.size() != 1));
    return commands;
  });
}

ze_result_t List::appendLists(const AppendEvents& events, const std::vector<std::shared_ptr<List>>& lists) {
  refuseUnless(isImmediate(), ZE_RESULT_ERROR_INVALID_ARGUMENT, "Only an immediate list takes other lists.");
  const auto lock = mutex_.toChange();
  if (events.signal != nullptr) std::ignore = makeSignal(events.signal, false);
  ze_result_t result = append({nullptr, events.waitCount, events.waits}, [] { return Commands{}; });
  if (result == ZE_RESULT_SUCCESS)
    result = queue_->execute(
        lists.size(), [&](size_t i) { return lists[i]->freeze(); }, nullptr);
  return result == ZE_RESULT_SUCCESS ? appendBarrier({events.signal}) : result;
}

void List::close() {
  refuseUnless(!queue_ || !machine().personality.hasNpuQuirks, ZE_RESULT_ERROR_UNINITIALIZED,
               "An immediate list cannot be closed.");
  closed_ = !queue_;
}

void List::reset() {
  const auto lock = mutex_.toChange();
  commands_.clear();
  extraIds_ = 0;
  byId_.clear();
  ownIds_.clear();
  closed_ = false;
}

ze_result_t List::synchronize(uint64_t timeout) {
  refuseUnless(queue_ != nullptr, ZE_RESULT_ERROR_UNINITIALIZED, "Only an immediate list can be waited for.");
  return queue_->synchronize(timeout);
}

FrozenList List::freeze() {
  const auto lock = mutex_.toRead();
  FrozenList frozen{.isInOrder = isInOrder_, .isImmediate = isImmediate()};
  frozen.commands.reserve(commands_.size());
  for (const Recorded& command : commands_) {
    const auto* fixed = std::get_if<SharedCommand>(&command);
    frozen.commands.push_back(
        fixed != nullptr ? *fixed : std::get<std::shared_ptr<MutableCommand>>(command)->freeze());
  }
  return frozen;
}

void List::requireMutable() const {
  refuseUnless(isMutable_, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The list is not mutable. The mutable list descriptor must be the first struct chained at its "
               "creation.");
}

uint64_t List::nextCommandId() const {
  requireMutable();
  refuseUnless(!closed_, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The list is closed. Ask for a command's id before appending it.");
  const auto lock = mutex_.toRead();
  return idCount();
}

std::shared_ptr<MutableCommand> List::findMutable(uint64_t id) const {
  const auto lock = mutex_.toRead();
  const auto own = ownIds_.find(id);
  const auto found = byId_.find(own == ownIds_.end() ? id : own->second);
  return found == byId_.end() ? nullptr : found->second;
}

List::Mark List::mark() const {
  const auto lock = mutex_.toRead();
  return {commands_.size(), extraIds_};
}

void List::rewind(const Mark& mark) {
  const auto lock = mutex_.toRead();
  commands_.resize(std::min(mark.commands, commands_.size()));
  extraIds_ = mark.extraIds;
  byId_.erase(byId_.lower_bound(idCount()), byId_.end());
}

void List::nameNextCommand(uint64_t realId) {
  const auto lock = mutex_.toRead();
  ownIds_[realId] = idCount();
}

void List::forgetWork() {
  const auto lock = mutex_.toRead();
  for (Recorded& command : commands_) {
    const auto* fixed = std::get_if<SharedCommand>(&command);
    if (fixed == nullptr || (*fixed)->isWork()) command = makeControl(Unfollowed{});
  }
}

std::vector<std::shared_ptr<List>> lookupClosedLists(uint32_t count, const ze_command_list_handle_t* handles,
                                                     uint32_t group) {
  requirePointer(handles, "the lists");
  refuseUnless(count > 0, ZE_RESULT_ERROR_INVALID_SIZE, "The number of lists is 0.");
  std::vector<std::shared_ptr<List>> lists;
  for (uint32_t i = 0; i < count; ++i) {
    requirePointer(handles[i], "a list");
    const List& list = *lists.emplace_back(lookup<List>(handles[i]));
    refuseUnless(list.isClosed(), ZE_RESULT_ERROR_UNINITIALIZED, "List {} is {}.", i,
                 list.isImmediate() ? "immediate" : "not closed");
    refuseUnless(list.group() == group, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                 "List {} is for queue group {}, and the queue is of group {}.", i, list.group(), group);
  }
  return lists;
}

}  // namespace zesim::sim

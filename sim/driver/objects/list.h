#pragma once

#include "sim/driver/calls/single_user.h"
#include "sim/driver/objects/queue.h"

namespace zesim::sim {

// The event parameters of an append.
struct AppendEvents {
  ze_event_handle_t signal = nullptr;
  uint32_t waitCount = 0;
  const ze_event_handle_t* waits = nullptr;
  bool wrapped = false;  // they came through an extension function
};

// A recorded command whose parameters can change between submissions.
class MutableCommand {
 public:
  MutableCommand() = default;
  MutableCommand(const MutableCommand&) = delete;
  MutableCommand& operator=(const MutableCommand&) = delete;
  virtual ~MutableCommand() = default;

  // What to run for the submission being made. May refuse it.
  virtual SharedCommand freeze() = 0;
};

class List : public Object {
 public:
  using Handle = ze_command_list_handle_t;
  static constexpr std::string_view kKind = "command list";
  static constexpr auto kLoaderType = ZEL_HANDLE_COMMAND_LIST;

  using Recorded = std::variant<SharedCommand, std::shared_ptr<MutableCommand>>;
  using Commands = std::vector<Recorded>;

  List(std::shared_ptr<Context> context, uint32_t group, bool isMutable, bool isInOrder)
      : context_(std::move(context)), group_(group), isMutable_(isMutable), isInOrder_(isInOrder) {}
  // An immediate list.
  List(std::shared_ptr<Context> context, const ze_command_queue_desc_t& descriptor)
      : context_(std::move(context)),
        queue_(std::make_shared<Queue>(context_, descriptor)),
        group_(descriptor.ordinal),
        isInOrder_(queue_->isInOrder()) {}
  void retire() override;
  void endWithProcess() override;

  [[nodiscard]] const std::shared_ptr<Context>& context() const { return context_; }
  [[nodiscard]] bool isImmediate() const { return queue_ != nullptr; }
  [[nodiscard]] uint32_t group() const { return group_; }
  [[nodiscard]] bool isClosed() const { return closed_; }

  // Records the waits, then what `make` returns, then the signal. If `make` refuses, the waits stay (rule
  // L13). Where Intel's driver records more commands than that, `extraIds` says how many, since later ids
  // show it.
  ze_result_t append(const AppendEvents& events, const std::function<Commands()>& make,
                     uint64_t extraIds = 0);
  ze_result_t appendBarrier(const AppendEvents& events);
  // For a call that makes several commands, all of which its event covers.
  ze_result_t appendTogether(const AppendEvents& events, Commands commands);
  // Submits regular lists through this immediate one.
  ze_result_t appendLists(const AppendEvents& events, const std::vector<std::shared_ptr<List>>& lists);
  void close();
  void reset();
  ze_result_t synchronize(uint64_t timeout);

  [[nodiscard]] SharedCommand makeSignal(ze_event_handle_t event, bool coversList) const;
  FrozenList freeze();

  // It is the number of commands so far (rule U2).
  [[nodiscard]] uint64_t nextCommandId() const;
  // Only a list that was created mutable takes updates (rule U1).
  void requireMutable() const;
  // Null unless `id` is that of a command that can be updated.
  [[nodiscard]] std::shared_ptr<MutableCommand> findMutable(uint64_t id) const;

  // For the mirror of a real driver's list, which may refuse what the simulator takes, or the reverse.
  struct Mark {
    size_t commands;
    uint64_t extraIds;
  };
  [[nodiscard]] Mark mark() const;
  void rewind(const Mark& mark);
  void nameNextCommand(uint64_t realId);
  // Keeps only the commands that order others.
  void forgetWork();

 private:
  [[nodiscard]] uint64_t idCount() const { return commands_.size() + extraIds_; }

  std::shared_ptr<Context> context_;
  std::shared_ptr<Queue> queue_;
  uint32_t group_;
  bool isMutable_ = false;
  bool isInOrder_;
  std::atomic<bool> closed_ = false;
  SingleUserMutex mutex_{kKind};
  Commands commands_;
  uint64_t extraIds_ = 0;
  std::map<uint64_t, std::shared_ptr<MutableCommand>> byId_;
  std::map<uint64_t, uint64_t> ownIds_;  // by the real driver's
};

// Lists that are about to be submitted to a queue of `group`.
std::vector<std::shared_ptr<List>> lookupClosedLists(uint32_t count, const ze_command_list_handle_t* handles,
                                                     uint32_t group);

}  // namespace zesim::sim

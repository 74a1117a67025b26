#pragma once

#include <optional>

#include "sim/driver/queue.h"
#include "sim/driver/single_user.h"

namespace zesim::sim {

// The event parameters of an append.
struct AppendEvents {
  ze_event_handle_t signal = nullptr;
  uint32_t waitCount = 0;
  const ze_event_handle_t* waits = nullptr;
  bool wrapped = false;  // they came through an extension function
};

class List : public Object {
 public:
  using Handle = ze_command_list_handle_t;
  static constexpr std::string_view kKind = "command list";
  static constexpr auto kLoaderType = ZEL_HANDLE_COMMAND_LIST;

  using Recorded = std::variant<Command, std::shared_ptr<MutableCommand>>;

  List(std::shared_ptr<Context> context, bool isMutable)
      : context_(std::move(context)), isMutable_(isMutable) {}
  // An immediate list.
  List(std::shared_ptr<Context> context, const ze_command_queue_desc_t& descriptor)
      : context_(std::move(context)), queue_(std::make_shared<Queue>(context_, descriptor)) {}
  void audit() override;
  void retired() override;

  [[nodiscard]] const std::shared_ptr<Context>& context() const { return context_; }
  [[nodiscard]] bool isImmediate() const { return queue_ != nullptr; }
  [[nodiscard]] bool isClosed() const { return closed_; }

  // Records the waits, then what `make` returns, then the signal. If `make` refuses, the waits stay (rule
  // L13).
  ze_result_t append(const AppendEvents& events, const std::function<std::vector<Recorded>()>& make);
  void close();
  void reset();
  ze_result_t synchronize(uint64_t timeout);

  // The commands of one submission.
  std::vector<Command> freeze();

  // Rule U2.
  [[nodiscard]] uint64_t nextCommandId() const;
  // Rule U1.
  void requireMutable() const;
  // Null unless `id` is that of a command that can be updated.
  [[nodiscard]] std::shared_ptr<MutableCommand> findMutable(uint64_t id) const;

 private:
  std::shared_ptr<Context> context_;
  std::shared_ptr<Queue> queue_;
  bool isMutable_ = false;
  std::atomic<bool> closed_ = false;
  SingleUserMutex mutex_{kKind};
  std::vector<Recorded> commands_;
  std::map<uint64_t, std::shared_ptr<MutableCommand>> byId_;
};

}  // namespace zesim::sim

#pragma once

#include "sim/driver/command.h"
#include "sim/driver/slots.h"

namespace zesim::sim {

class EventPool : public Object {
 public:
  using Handle = ze_event_pool_handle_t;
  static constexpr std::string_view kKind = "event pool";

  explicit EventPool(uint32_t count) : slots_(count, ZE_RESULT_ERROR_INVALID_ARGUMENT) {}
  Slots& slots() { return slots_; }

 private:
  Slots slots_;
};

class Event : public Object {
 public:
  using Handle = ze_event_handle_t;
  static constexpr std::string_view kKind = "event";
  static constexpr auto kLoaderType = ZEL_HANDLE_EVENT;

  Event(std::shared_ptr<EventPool> pool, uint32_t index) : pool_(std::move(pool)), index_(index) {
    pool_->slots().take(index);
  }
  void retired() override { pool_->slots().giveBack(index_); }

  [[nodiscard]] const std::shared_ptr<EventState>& state() const { return state_; }

 private:
  std::shared_ptr<EventPool> pool_;
  uint32_t index_;
  std::shared_ptr<EventState> state_ = std::make_shared<EventState>();
};

}  // namespace zesim::sim

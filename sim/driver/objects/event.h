#pragma once

#include "sim/driver/calls/handles.h"
#include "sim/driver/objects/shared_events.h"
#include "sim/driver/objects/slots.h"

namespace zesim::sim {

struct EventPool : Object {
  using Handle = ze_event_pool_handle_t;
  static constexpr std::string_view kKind = "event pool";

  EventPool(uint32_t count, bool counterBased)
      : slots(count, ZE_RESULT_ERROR_INVALID_ARGUMENT), isCounterBased(counterBased) {}
  void endWithProcess() override {
    if (sharing) sharing->stop();
  }

  Slots slots;
  bool isCounterBased;
  std::unique_ptr<SharedEvents> sharing;  // null unless it was made for IPC
};

class Event : public Object {
 public:
  using Handle = ze_event_handle_t;
  static constexpr std::string_view kKind = "event";
  static constexpr auto kLoaderType = ZEL_HANDLE_EVENT;

  Event(std::shared_ptr<EventPool> pool, uint32_t index)
      : pool_(std::move(pool)), index_(index), slot_(scheduler().makeEvent(pool_->isCounterBased)) {
    pool_->slots.take(index);
    if (pool_->sharing) pool_->sharing->place(index, slot_);
  }
  void retire() override {
    if (pool_->sharing) pool_->sharing->place(index_, nullptr);
    pool_->slots.giveBack(index_);
  }
  // For the host to call before it looks at the event, and after it has changed it.
  void exchange() const {
    if (pool_->sharing) pool_->sharing->exchange();
  }

  [[nodiscard]] const std::shared_ptr<EventSlot>& slot() const { return slot_; }

 private:
  std::shared_ptr<EventPool> pool_;
  uint32_t index_;
  std::shared_ptr<EventSlot> slot_;
};

}  // namespace zesim::sim

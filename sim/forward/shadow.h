#pragma once

#include <set>

#include "sim/driver/objects/context.h"
#include "sim/driver/objects/mirroring.h"

namespace zesim::sim {

// A queue or an immediate list of the real driver.
struct RealQueue {
  const Context& context;
  // For all that it has been given.
  std::function<ze_result_t(uint64_t timeout)> wait;
};

// Runs one submission on the device and, from copies of its memory, on the simulator. It waits for the device
// before and after, so that no command writes while it copies. Each kind of device has its own.
class Shadow {
 public:
  explicit Shadow(RealQueue queue) : queue_(std::move(queue)) {}
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;
  virtual ~Shadow() = default;

  // Empty unless the checks need the simulator's run before the device's.
  virtual Rehearse rehearsal() { return {}; }
  // Returns what `send` did. Where the results cannot be compared, that is noted.
  ze_result_t sendAndCompare(const Mirroring& mirrored, const std::function<ze_result_t()>& send);

 protected:
  using Commands = std::vector<SharedCommand>;

  [[nodiscard]] const Context& context() const { return queue_.context; }
  // Until memory holds the commands' inputs.
  void waitForProducers(const Commands& commands, uint64_t timeout = UINT64_MAX);

 private:
  virtual void beforeDevice(const Commands& commands) = 0;
  // Counts each graph or kernel as shadowed or not.
  virtual void afterDevice(const Commands& commands) = 0;
  virtual void sentUncompared() {}

  RealQueue queue_;
  std::set<const EventSlot*> signalled_;  // by this submission
  bool canStart_ = false;
};

// Throws the reason why a submission cannot be compared.
template <typename... Args>
void giveUpUnless(bool condition, fmt::format_string<Args...> reason, Args&&... args) {
  refuseUnless(condition, ZE_RESULT_ERROR_UNKNOWN, reason, std::forward<Args>(args)...);
}

}  // namespace zesim::sim

#pragma once

#include "sim/driver/scheduler.h"

namespace zesim::sim {

class Fence;

class Queue : public Object {
 public:
  using Handle = ze_command_queue_handle_t;
  static constexpr std::string_view kKind = "command queue";
  static constexpr auto kLoaderType = ZEL_HANDLE_COMMAND_QUEUE;

  // Rules Q1 and Q2.
  Queue(std::shared_ptr<Context> context, const ze_command_queue_desc_t& descriptor);
  void audit() override;
  void retired() override;

  // `freeze(i)` gives the commands of list i. `fence` may be null.
  ze_result_t execute(size_t lists, const std::function<std::vector<Command>(size_t)>& freeze, Fence* fence);
  ze_result_t synchronize(uint64_t timeout);

 private:
  friend class Fence;

  std::shared_ptr<Context> context_;
  bool synchronous_;
  // Guarded by the scheduler's lock.
  std::shared_ptr<Lane> lane_ = std::make_shared<Lane>();
  std::vector<Fence*> fences_;
  Jobs unfenced_;
};

class Fence : public Object {
 public:
  using Handle = ze_fence_handle_t;
  static constexpr std::string_view kKind = "fence";

  Fence(std::shared_ptr<Queue> queue, bool signalled);
  ~Fence() override;

  ze_result_t wait(uint64_t timeout);
  void reset();

 private:
  friend class Queue;
  ze_result_t waitForJobs(Scheduler& scheduler, const Deadline& deadline);

  std::shared_ptr<Queue> queue_;
  // Guarded by the scheduler's lock.
  bool signalled_;
  bool submitted_ = false;  // since the last reset
  Jobs jobs_;
};

// Rule Q1: the device has one group of queues.
void checkQueueGroup(uint32_t ordinal);

}  // namespace zesim::sim

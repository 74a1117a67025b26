#pragma once

#include <unordered_set>

#include "sim/driver/objects/context.h"

namespace zesim::sim {

class Fence;
using Jobs = std::vector<SharedJob>;

// A list as it is submitted.
struct FrozenList {
  std::vector<SharedCommand> commands;
  bool isInOrder;
  bool isImmediate;
};

class Queue : public Object {
 public:
  using Handle = ze_command_queue_handle_t;
  static constexpr std::string_view kKind = "command queue";
  static constexpr auto kLoaderType = ZEL_HANDLE_COMMAND_QUEUE;

  Queue(std::shared_ptr<Context> context, const ze_command_queue_desc_t& descriptor);
  void retire() override;
  void endWithProcess() override;

  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] bool isInOrder() const { return isInOrder_; }
  [[nodiscard]] uint32_t group() const { return group_; }

  // `freeze(i)` gives list i. `fence` may be null.
  ze_result_t execute(size_t lists, const std::function<FrozenList(size_t)>& freeze, Fence* fence);
  ze_result_t synchronize(uint64_t timeout);

  ze_command_queue_handle_t realHandle = nullptr;  // if it mirrors a real driver's

 private:
  friend class Fence;
  void attach(Fence& fence, Jobs jobs);
  void loseAll();

  std::shared_ptr<Context> context_;
  uint32_t group_;
  bool isSynchronous_;
  bool isInOrder_;
  SharedLane lane_;

  // For these and the fences. It is never held during a wait.
  ForkSafeMutex mutex_;
  std::unordered_set<Fence*> fencesWithJobs_;
  std::deque<SharedJob> unfenced_;
};

class Fence : public Object {
 public:
  using Handle = ze_fence_handle_t;
  static constexpr std::string_view kKind = "fence";

  Fence(std::shared_ptr<Queue> queue, bool signalled) : queue_(std::move(queue)), isSignalled_(signalled) {}
  ~Fence() override;

  ze_result_t wait(uint64_t timeout);
  [[nodiscard]] Queue& queue() const { return *queue_; }
  // Whether one of its jobs has, or is withheld. The program learns nothing by this.
  [[nodiscard]] bool hasFailed() const;
  void reset();

 private:
  friend class Queue;
  // With the queue's lock, once its jobs are finished. It is signalled unless one failed.
  ze_result_t settle();

  std::shared_ptr<Queue> queue_;
  bool isSignalled_;
  bool wasSubmitted_ = false;  // since the last reset
  Jobs jobs_;
};

// The NPU has one group of queues (rule Q1). The GPU has a second, which only copies.
inline constexpr uint32_t kCopyGroup = 1;
inline constexpr size_t kLongestCopyEngineFill = 1;  // of a pattern, in bytes
void checkQueueGroup(uint32_t ordinal);

}  // namespace zesim::sim

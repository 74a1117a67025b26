#include "sim/driver/queue.h"

#include "sim/core/findings/findings.h"
#include "sim/core/text/text.h"
#include "sim/driver/chain.h"
#include "sim/driver/driver.h"
#include "sim/driver/faults.h"
#include "zesim/abi/npu.h"

namespace zesim::sim {

void checkQueueGroup(uint32_t ordinal) {
  refuseUnless(ordinal == 0, ZE_RESULT_ERROR_INVALID_ARGUMENT, "There is no queue group {}, only 0.",
               ordinal);
}

namespace {

void checkOptions(const ze_command_queue_desc_t& descriptor) {
  const auto* npu = Link(descriptor.pNext).as<abi::ze_command_queue_desc_npu_ext_2_t>();
  if (npu == nullptr || (npu->options & abi::kQueueDeviceSync) == 0 || !machine().personality.knowsDeviceSync)
    return;
  refuseUnless(descriptor.mode != ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, ZE_RESULT_ERROR_INVALID_ENUMERATION,
               "DEVICE_SYNC cannot go with the synchronous mode.");
  refuse(ZE_RESULT_ERROR_UNINITIALIZED,
         "DEVICE_SYNC needs version 1.1 of the queue extension, and this is 1.0.");
}

}  // namespace

Queue::Queue(std::shared_ptr<Context> context, const ze_command_queue_desc_t& descriptor)
    : context_(std::move(context)), synchronous_(descriptor.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS) {
  checkQueueGroup(descriptor.ordinal);
  checkOptions(descriptor);
  if (++context_->queues <= machine().personality.mostQueues) return;
  --context_->queues;
  refuse(ZE_RESULT_ERROR_UNINITIALIZED,
         "The context already has {} queues, which is the most. Each compiled model holds one.",
         machine().personality.mostQueues);
}

void Queue::audit() {
  const Scheduler scheduler;
  if (const int64_t jobs = Scheduler::countUnwaited(*lane_); jobs > 0) {
    report(Rule::JobNeverWaitedFor,
           "A queue ended with {} that nothing had waited for. Wait for its fence, or for the queue, before "
           "using the results.",
           counted(jobs, "job"));
  }
}

// Nothing can wait for the queue any more. Its jobs go, unless someone could still wait for their events.
void Queue::retired() {
  --context_->queues;
  const Scheduler scheduler;
  const auto signals = [](const Command& command) { return std::holds_alternative<SignalEvent>(command); };
  while (!lane_->jobs.empty() && std::ranges::none_of(lane_->jobs.back()->commands, signals)) {
    lane_->jobs.back()->result = ZE_RESULT_ERROR_UNKNOWN;
    lane_->jobs.pop_back();
  }
}

ze_result_t Queue::execute(size_t lists, const std::function<std::vector<Command>(size_t)>& freeze,
                           Fence* fence) {
  Jobs jobs;
  for (size_t i = 0; i < lists; ++i) {
    std::vector<Command> commands = freeze(i);
    if (!commands.empty()) jobs.push_back(Scheduler().submit(lane_, std::move(commands)));
  }
  // As in Intel's driver, the lists are on their way by the time that this is noticed (rule Q5).
  refuseUnless(fence == nullptr || fence->queue_.get() == this,
               ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
               "The fence belongs to another queue. The lists were submitted all the same.");
  {
    const Scheduler scheduler;
    if (fence != nullptr) {
      // Programs rightly skip the reset after a wait that failed.
      const bool failed = std::ranges::any_of(
          fence->jobs_, [](const auto& job) { return job->finished() && job->result != ZE_RESULT_SUCCESS; });
      if ((std::exchange(fence->submitted_, true) || fence->signalled_) && !failed && !jobs.empty()) {
        report(Rule::FenceNotReset,
               "{} got a fence that was not reset after its last use. Once signalled, it ends every wait at "
               "once. Call zeFenceReset first.",
               currentCall);
      }
      fence->signalled_ |= jobs.empty();
      fence->jobs_ = std::move(jobs);
    } else {
      // A program that waits through events alone must not make this grow.
      const auto pending =
          std::ranges::find_if(unfenced_, [](const auto& job) { return job->result != ZE_RESULT_SUCCESS; });
      unfenced_.erase(unfenced_.begin(), pending);
      unfenced_.insert(unfenced_.end(), jobs.begin(), jobs.end());
    }
  }
  return synchronous_ ? synchronize(UINT64_MAX) : ZE_RESULT_SUCCESS;
}

// A failed job stays on the books, so every later wait repeats its failure (rules Q8 and T5).
ze_result_t Queue::synchronize(uint64_t timeout) {
  Scheduler scheduler;
  const Deadline deadline(timeout);
  if (faultInFlight != ZE_RESULT_SUCCESS) scheduler.wait(unfenced_, deadline);
  if (scheduler.wait(Jobs(lane_->jobs.begin(), lane_->jobs.end()), deadline) == ZE_RESULT_NOT_READY)
    return ZE_RESULT_NOT_READY;
  const auto finished = [](const auto& job) { return job->finished(); };
  for (Fence* fence : fences_) {
    // Other jobs came from another thread during the wait, and are not this call's concern.
    if (!std::ranges::all_of(fence->jobs_, finished)) continue;
    if (const ze_result_t result = fence->waitForJobs(scheduler, deadline); result != ZE_RESULT_SUCCESS)
      return result;
  }
  std::erase_if(unfenced_, [](const auto& job) { return job->result == ZE_RESULT_SUCCESS; });
  const auto failed = std::ranges::find_if(unfenced_, finished);
  return failed == unfenced_.end() ? ZE_RESULT_SUCCESS : (*failed)->result;
}

Fence::Fence(std::shared_ptr<Queue> queue, bool signalled) : queue_(std::move(queue)), signalled_(signalled) {
  const Scheduler scheduler;
  queue_->fences_.push_back(this);
}

Fence::~Fence() {
  const Scheduler scheduler;
  std::erase(queue_->fences_, this);
}

// Rules F2 and F3: a signalled fence answers at once, whatever has been submitted with it since.
ze_result_t Fence::wait(uint64_t timeout) {
  Scheduler scheduler;
  if (signalled_) return ZE_RESULT_SUCCESS;
  return jobs_.empty() ? ZE_RESULT_NOT_READY : waitForJobs(scheduler, Deadline(timeout));
}

ze_result_t Fence::waitForJobs(Scheduler& scheduler, const Deadline& deadline) {
  const Jobs jobs = jobs_;
  const ze_result_t result = scheduler.wait(jobs, deadline);
  if (result == ZE_RESULT_SUCCESS && !jobs.empty() && jobs == jobs_) {
    jobs_.clear();
    signalled_ = true;
  }
  return result;
}

void Fence::reset() {
  const Scheduler scheduler;
  signalled_ = false;
  submitted_ = false;
}

}  // namespace zesim::sim

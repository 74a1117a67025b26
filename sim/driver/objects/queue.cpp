#include "sim/driver/objects/queue.h"

#include "sim/checks/calls.h"
#include "sim/driver/calls/faults.h"
#include "sim/driver/calls/role.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/mirroring.h"
#include "sim/driver/objects/simulator.h"
#include "zesim/abi/npu.h"

namespace zesim::sim {
namespace {

bool asksForDeviceSync(const ze_command_queue_desc_t& descriptor) {
  const auto* npu = Link(descriptor.pNext).as<abi::ze_command_queue_desc_npu_ext_2_t>();
  return npu != nullptr && (npu->options & abi::kQueueDeviceSync) != 0 &&
         machine().personality.knowsDeviceSync;
}

// DEVICE_SYNC needs a kernel with queues of its own (rule Q2).
void checkOptions(const ze_command_queue_desc_t& descriptor) {
  checkChain(descriptor.pNext);
  // SYCL's first adapter has passed the list's flag here.
  checkFlags("queue", descriptor.flags, abi::kQueueFlags | abi::kListInOrder);
  if (descriptor.mode > ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS) checkFlags("queue's mode", descriptor.mode, 0);
  if (!asksForDeviceSync(descriptor)) return;
  refuseUnless(descriptor.mode != ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, ZE_RESULT_ERROR_INVALID_ENUMERATION,
               "DEVICE_SYNC cannot go with the synchronous mode.");
  // A real driver has given its own answer.
  refuseUnless(profile().has(Feature::QueueOptions) || mirroring != nullptr, ZE_RESULT_ERROR_UNINITIALIZED,
               "DEVICE_SYNC needs version 1.1 of the queue extension, and this is 1.0.");
}

bool hasFailed(const SharedJob& job) { return job->isFinished() && job->result != ZE_RESULT_SUCCESS; }

// Of jobs that are all finished.
ze_result_t firstFailure(const Jobs& jobs) {
  const auto failed = std::ranges::find_if(jobs, hasFailed);
  return failed == jobs.end() ? ZE_RESULT_SUCCESS : (*failed)->result.load();
}

}  // namespace

void checkQueueGroup(uint32_t ordinal) {
  const bool hasTwo = machine().personality.hasCopyEngine;
  refuseUnless(ordinal == 0 || (hasTwo && ordinal == kCopyGroup), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "There is no queue group {}, only {}.", ordinal, hasTwo ? "0 and 1" : "0");
}

Queue::Queue(std::shared_ptr<Context> context, const ze_command_queue_desc_t& descriptor)
    : context_(std::move(context)),
      group_(descriptor.ordinal),
      isSynchronous_(descriptor.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS),
      isInOrder_((descriptor.flags & abi::kQueueInOrder) != 0 || asksForDeviceSync(descriptor)) {
  checkQueueGroup(descriptor.ordinal);
  checkOptions(descriptor);
  const Personality& device = machine().personality;
  if (++context_->queues > device.mostQueues && !isForwarding()) {
    --context_->queues;
    refuse(ZE_RESULT_ERROR_UNINITIALIZED,
           "The context already has {} queues, which is the most. Each compiled model holds one.",
           device.mostQueues);
  }
  lane_ =
      scheduler().open(isForwarding() ? idleBackend() : *device.backend, device.kind, device.hasNpuQuirks);
}

void Queue::retire() {
  --context_->queues;
  scheduler().close(lane_, false);
}

void Queue::endWithProcess() { scheduler().close(lane_, true); }

ze_result_t Queue::execute(size_t lists, const std::function<FrozenList(size_t)>& freeze, Fence* fence) {
  Jobs jobs;
  for (size_t i = 0; i < lists; ++i) {
    FrozenList list = freeze(i);
    // On the NPU an empty list signals its fence at once (rule Q6). On the GPU it takes its turn.
    if (list.commands.empty() && (list.isImmediate || machine().personality.hasNpuQuirks)) continue;
    if (list.commands.empty()) list.commands.push_back(makeControl(Nothing{}));
    // Intel's GPU driver ends each call, though not each list in it, with a barrier.
    const bool followsLastCall = jobs.empty() && !list.isImmediate && !machine().personality.hasNpuQuirks;
    if (mirroring != nullptr)
      mirroring->submitted.push_back(
          {i, nullptr, mirroring->keepsCommands ? list.commands : std::vector<SharedCommand>()});
    jobs.push_back(
        scheduler().submit(lane_, std::move(list.commands),
                           {list.isInOrder || isInOrder_, list.isImmediate, isInOrder_ || followsLastCall},
                           currentCall, mirroring != nullptr ? mirroring->rehearse : Rehearse()));
    if (mirroring != nullptr) mirroring->submitted.back().job = jobs.back();
  }
  // As in Intel's driver, the lists are on their way by the time that this is noticed (rule Q5).
  refuseUnless(fence == nullptr || fence->queue_.get() == this,
               ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
               "The fence belongs to another queue. The lists were submitted all the same.");
  if (const std::scoped_lock lock(mutex_); fence != nullptr) {
    attach(*fence, std::move(jobs));
  } else {
    // A program that waits through events alone must not make this grow.
    while (!unfenced_.empty() && unfenced_.front()->result == ZE_RESULT_SUCCESS) unfenced_.pop_front();
    unfenced_.insert(unfenced_.end(), jobs.begin(), jobs.end());
  }
  return isSynchronous_ ? synchronize(UINT64_MAX) : ZE_RESULT_SUCCESS;
}

void Queue::attach(Fence& fence, Jobs jobs) {
  const bool wasUsed = std::exchange(fence.wasSubmitted_, true) || fence.isSignalled_;
  // Programs rightly skip the reset after a wait that failed.
  if (wasUsed && !jobs.empty() && std::ranges::none_of(fence.jobs_, hasFailed))
    reportFenceNotReset(currentCall);
  fence.isSignalled_ |= jobs.empty();
  fence.jobs_ = std::move(jobs);
  fencesWithJobs_.insert(&fence);
}

void Queue::loseAll() {
  Jobs jobs = scheduler().unfinishedJobs(lane_);
  {
    const std::scoped_lock lock(mutex_);
    jobs.insert(jobs.end(), unfenced_.begin(), unfenced_.end());
    for (const Fence* fence : fencesWithJobs_)
      jobs.insert(jobs.end(), fence->jobs_.begin(), fence->jobs_.end());
  }
  std::ranges::sort(jobs, {}, &Job::number);
  for (const SharedJob& job : jobs) scheduler().lose(*job, faultInFlight);
}

// It covers the work of the fences. A failed job stays on the books, so every later wait repeats its failure
// (rules Q8 and T5).
ze_result_t Queue::synchronize(uint64_t timeout) {
  if (faultInFlight != ZE_RESULT_SUCCESS) loseAll();
  const std::optional<uint64_t> lastCovered = scheduler().wait(lane_, Deadline(timeout));
  if (!lastCovered) return ZE_RESULT_NOT_READY;
  const std::scoped_lock lock(mutex_);
  ze_result_t result = ZE_RESULT_SUCCESS;
  std::erase_if(fencesWithJobs_, [&](Fence* fence) {
    // Later jobs came from another thread during the wait, and are not this call's concern.
    if (!fence->jobs_.empty() && fence->jobs_.back()->number > *lastCovered) return false;
    if (const ze_result_t own = fence->settle(); own != ZE_RESULT_SUCCESS) result = own;
    return fence->jobs_.empty();
  });
  std::erase_if(unfenced_, [](const SharedJob& job) { return job->result == ZE_RESULT_SUCCESS; });
  const auto failed = std::ranges::find_if(unfenced_, hasFailed);
  return result != ZE_RESULT_SUCCESS || failed == unfenced_.end() ? result : (*failed)->result.load();
}

Fence::~Fence() {
  const std::scoped_lock lock(queue_->mutex_);
  queue_->fencesWithJobs_.erase(this);
}

// One that was never submitted is NOT_READY at once, and one that is signalled answers at once, whatever has
// been submitted with it since (rules F2 and F3).
ze_result_t Fence::wait(uint64_t timeout) {
  std::unique_lock lock(queue_->mutex_);
  if (isSignalled_) return ZE_RESULT_SUCCESS;
  if (jobs_.empty()) return ZE_RESULT_NOT_READY;
  const Jobs jobs = jobs_;
  lock.unlock();
  const Deadline deadline(timeout);
  for (const SharedJob& job : jobs) {
    if (faultInFlight != ZE_RESULT_SUCCESS) scheduler().lose(*job, faultInFlight);
  }
  // The last first, so that one query sets them all going.
  const auto ends = [&](const SharedJob& job) { return scheduler().wait(*job, deadline); };
  if (!std::all_of(jobs.rbegin(), jobs.rend(), ends)) return ZE_RESULT_NOT_READY;
  lock.lock();
  return jobs == jobs_ ? settle() : firstFailure(jobs);
}

ze_result_t Fence::settle() {
  const ze_result_t result = firstFailure(jobs_);
  if (result == ZE_RESULT_SUCCESS && !jobs_.empty()) {
    jobs_.clear();
    isSignalled_ = true;
  }
  return result;
}

bool Fence::hasFailed() const {
  const std::scoped_lock lock(queue_->mutex_);
  return !isSignalled_ && std::ranges::any_of(jobs_, [](const SharedJob& job) {
    return job->isWithheld || sim::hasFailed(job);
  });
}

void Fence::reset() {
  const std::scoped_lock lock(queue_->mutex_);
  isSignalled_ = false;
  wasSubmitted_ = false;
}

}  // namespace zesim::sim

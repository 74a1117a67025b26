#include "sim/schedule/executor.h"

#include <memory>

#include "sim/core/findings/trace.h"
#include "sim/core/system/quiet_thread.h"
#include "sim/core/tensor/overlap.h"
#include "zesim/abi/results.h"

namespace zesim::sim {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::steady_clock;

// Each command spreads itself over the cores. More workers only keep short jobs from queueing behind long
// ones.
constexpr size_t kMostWorkers = 8;
// Under a job time, how many steps of one lane may be in flight together.
constexpr uint64_t kMostInFlight = 256;

bool isKernel(const Step& step) { return step.command->as<LaunchKernel>() != nullptr; }

// Whether some access of one and some access of the other, which are not both reads, `meet`.
template <typename Meet>
bool clash(const Step& first, const Step& second, Meet meet) {
  return std::ranges::any_of(first.command->accesses, [&](const Access& one) {
    return std::ranges::any_of(second.command->accesses, [&](const Access& other) {
      return (one.mode != Mode::Read || other.mode != Mode::Read) && meet(one.view, other.view);
    });
  });
}

// Whether a step has to wait before it goes in flight. Two that share bytes take turns even with no order
// between them, so that poison from one does not spoil the other.
bool isHeldBack(const Lane& lane, const Step& step) {
  if (step.job->isWithheld || step.index - lane.first >= kMostInFlight) return true;
  if (step.awaited) return !step.awaited->isDone || step.awaited->isAbandoned;
  for (uint64_t index = lane.first; step.command->isWork() && index < step.index; ++index) {
    const Step& earlier = *lane.at(index);
    if (earlier.isDone || !earlier.command->isWork()) continue;
    if (step.moment.follows(earlier.moment.stamp) ||
        (!isKernel(step) && !isKernel(earlier) && clash(step, earlier, shareBytes)))
      return true;
  }
  return false;
}

// The program's allocations and graphs must not live on in the books.
void release(Step& step) {
  step.command = nullptr;
  step.event = nullptr;
  step.awaited = nullptr;
  step.notes.clear();
}

}  // namespace

Executor::Executor(std::mutex& mutex, Order& order, const Checks& checks, Timing timing)
    : mutex_(mutex), order_(order), checks_(checks), timing_(timing) {}

Executor::~Executor() {
  Lock lock(mutex_);
  while (!unfinished_.empty()) fail(*unfinished_.back(), ZE_RESULT_ERROR_UNKNOWN);
  dismissWorkers(lock);
  lock.unlock();
  for (std::thread& worker : workers_) worker.join();
}

void Executor::add(const SharedJob& job) {
  job->amongUnfinished = unfinished_.insert(unfinished_.end(), job);
}

void Executor::noteCaller() {
  const auto earlier = std::exchange(lastCaller_, std::this_thread::get_id());
  hasSeveralCallers_ |= earlier != std::thread::id() && earlier != lastCaller_;
}

void Executor::keep(std::shared_ptr<Allocation> allocation) {
  if (!unfinished_.empty()) kept_.push_back(std::move(allocation));
}

Clock Executor::horizon() const {
  return unfinished_.empty() ? order_.host() : unfinished_.front()->hostAtSubmission;
}

void Executor::runHere(Lock& lock, const SharedLane& lane, uint64_t end, Sight sight) {
  noteCaller();
  run(lock, lane, end, sight, false);
}

void Executor::run(Lock& lock, SharedLane lane, uint64_t end, Sight sight, bool isWorker) {
  // The lanes that wait for this one. Not a recursion, since a chain of events may go through thousands.
  std::vector<std::pair<SharedLane, uint64_t>> waiting;
  while (!isWorker || !areWorkersDismissed_) {
    if (lane->isPast(end)) {
      if (waiting.empty()) return;
      std::tie(lane, end) = std::move(waiting.back());
      waiting.pop_back();
      continue;
    }
    const SharedStep step = lane->steps.front();
    if (step->isActive) {
      changed_.wait(lock);
    } else if (step->awaited && !step->awaited->isDone) {
      waiting.emplace_back(std::exchange(lane, step->awaited->job->lane),
                           std::exchange(end, step->awaited->index + 1));
    } else if (passControl(*lane, step)) {
      continue;
    } else if (timing_.jobTime > 0ns && lane->started <= step->index) {
      start(lock, *lane);
    } else if (const auto time = earliestTime(*step); time != Time::time_point() && Time::now() < time) {
      changed_.wait_until(lock, time);
    } else {
      step->isWatched = sight.covers(step->moment.stamp);
      auto& unseen = lane->unseen;
      const bool isUnseen = isWorker || timing_.mirrors;
      if (!isUnseen || (!unseen.empty() && !order_.isInFlight(*unseen.back()))) unseen.clear();
      if (isUnseen && !unseen.empty() && unseen.back()->place.job == step->place.job) unseen.pop_back();
      if (isUnseen) unseen.push_back(step);
      compute(lock, step);
      if (timing_.jobTime > 0ns) start(lock, *lane);
    }
  }
}

// Takes the lane's first step, if that needs neither work nor a wait.
bool Executor::passControl(Lane& lane, const SharedStep& step) {
  Job& job = *step->job;
  if (step->index == job.begin && job.traceStart == 0 && isTracing()) job.traceStart = hostNanoseconds();
  if (job.isWithheld || (step->awaited && step->awaited->isAbandoned)) {
    fail(job, ZE_RESULT_ERROR_DEVICE_LOST);
    return true;
  }
  if (step->command->isWork() || (step->awaited && !step->awaited->isDone)) return false;
  lane.started = std::max(lane.started, step->index + 1);
  complete(step);
  return true;
}

// Commands that may race on the same memory take turns, so that the checks see what each one wrote. But one
// kernel may be waiting for the other, so that patience is limited.
Time::time_point Executor::earliestTime(const Step& step) const {
  constexpr auto kPatience = 250ms;
  Time::time_point time = step.time;
  for (const SharedStep& other : active_) {
    if (clash(step, *other, spansMeet)) time = std::max(time, other->time + kPatience);
  }
  return time;
}

template <typename Work>
auto Executor::withoutLock(Lock& lock, const SharedStep& step, Work work) {
  step->isActive = true;
  step->time = Time::now();
  active_.push_back(step);
  Backend& backend = step->job->lane->backend;
  lock.unlock();
  auto openMemory = backend.openMemory();
  const auto result = work();
  openMemory.reset();
  lock.lock();
  std::erase(active_, step);
  step->isActive = false;
  if (step->isDone) release(*step);
  changed_.notify_all();
  return result;
}

// Puts in flight every step of the lane whose dependencies are done.
void Executor::start(Lock& lock, Lane& lane) {
  for (lane.trim(); (lane.started = std::max(lane.started, lane.first)) < lane.placed;) {
    const SharedStep step = lane.at(lane.started);
    if (!step->isDone && isHeldBack(lane, *step)) return;
    ++lane.started;
    if (step->isDone || !step->command->isWork()) continue;
    const bool mayRun = withoutLock(lock, step, [&] {
      const bool passes =
          std::ranges::all_of(checks_, [&](const auto& check) { return check->begin(*step); });
      if (passes) lane.backend.begin(*step->command);
      return passes;
    });
    step->time = Time::now() + timing_.jobTime;
    if (!mayRun && !step->isDone) fail(*step->job, ZE_RESULT_ERROR_DEVICE_LOST);
  }
}

void Executor::compute(Lock& lock, const SharedStep& step) {
  Backend& backend = step->job->lane->backend;
  const Clock oldest = horizon();
  // Another thread may submit a rival while this runs, and a kernel's bytes cannot be had afterwards.
  const bool wantsBytes = step->mayRace() || hasSeveralCallers_;
  Completion completion;
  const uint64_t begin = hostNanoseconds();
  const ze_result_t result = withoutLock(lock, step, [&] {
    if (!std::ranges::all_of(checks_, [&](const auto& check) { return check->prepare(*step); }))
      return ZE_RESULT_ERROR_DEVICE_LOST;
    completion = backend.run(*step->command, {step->place.job, wantsBytes});
    for (const auto& check : checks_)
      completion.result == ZE_RESULT_SUCCESS ? check->finish(*step, completion, oldest)
                                             : check->fail(completion);
    return completion.result;
  });
  if (step->isDone) return;
  if (result != ZE_RESULT_SUCCESS) return fail(*step->job, result);
  Lane& lane = *step->job->lane;
  lane.afterLastWork = step->index + 1;
  lane.lastWork = {begin - timing_.jobTime.count(), hostNanoseconds()};
  for (const auto& allocation : completion.reached) order_.noteUser(*allocation, step);
  complete(step);
}

void Executor::complete(const SharedStep& step) {
  step->isDone = true;
  if (const auto* signal = step->command->as<SignalEvent>()) {
    const Lane& lane = *step->job->lane;
    const uint64_t now = hostNanoseconds();
    step->period =
        !signal->coversList && lane.afterLastWork == step->index ? lane.lastWork : Period{now, now};
  }
  if (step->event && !step->awaited) Order::show(step);
  release(*step);
  if (Job* job = std::exchange(step->job, nullptr); step->index + 1 == job->end)
    finish(*job, ZE_RESULT_SUCCESS);
  changed_.notify_all();
}

void Executor::fail(Job& job, ze_result_t result) {
  const SharedLane lane = job.lane;
  for (uint64_t index = std::max(job.begin, lane->first); index < job.end; ++index) {
    const SharedStep& step = lane->at(index);
    if (step->isDone) continue;
    step->isDone = step->isAbandoned = true;
    step->job = nullptr;
    order_.abandon(step);
    if (!step->isActive) release(*step);
  }
  finish(job, result);
  order_.place(lane);
  changed_.notify_all();
}

void Executor::finish(Job& job, ze_result_t result) {
  if (job.traceStart != 0) {
    trace(Track::ofQueue(job.lane->number), "job", "job", job.traceStart,
          {{"commands", std::to_string(job.end - job.begin)}, {"result", abi::resultName(result)}});
  }
  job.lane = nullptr;
  job.result = result;
  unfinished_.erase(job.amongUnfinished);
  while (!kept_.empty() &&
         (unfinished_.empty() || unfinished_.front()->number > kept_.front()->lastJobAllowed))
    kept_.pop_front();
}

// A job that nobody waits for still races on a device. A kernel's bytes are known only by running it, which
// is safe as long as nothing before it is left out.
void Executor::drop(Lock& lock, const SharedLane& lane, uint64_t begin) {
  lane->trim();
  bool isWhole = begin <= lane->first;
  uint64_t neededEnd = 0;
  for (uint64_t index = lane->first; index < lane->placed; ++index) {
    const Step& step = *lane->at(index);
    if (!step.isDone && step.hasRival && isKernel(step)) neededEnd = index + 1;
  }
  for (uint64_t index = begin; (index = std::max(index, lane->first)) < lane->placed; ++index) {
    const SharedStep step = lane->at(index);
    if (step->isDone) continue;
    if (step->isActive || step->job->isWithheld) {
      isWhole = false;
    } else if (isWhole && index < neededEnd && step->command->isWork()) {
      compute(lock, step);
    } else if (step->command->isWork()) {
      isWhole = false;
      const Clock oldest = horizon();
      withoutLock(lock, step, [&] {
        for (const auto& check : checks_) check->drop(*step, oldest);
        return true;
      });
    } else if (step->awaited) {
      isWhole &= step->awaited->isDone && !step->awaited->isAbandoned;
    }
  }
  for (uint64_t index = begin; (index = std::max(index, lane->first)) < lane->end(); ++index) {
    if (Job* job = lane->at(index)->job) fail(*job, ZE_RESULT_ERROR_UNKNOWN);
  }
  lane->trim();
}

void Executor::catchUp(Lock& lock) {
  if (!timing_.isEager && timing_.jobTime == 0ns) order_.advanced.clear();
  while (!order_.advanced.empty()) {
    const SharedLane lane = std::move(order_.advanced.back());
    order_.advanced.pop_back();
    if (timing_.jobTime == 0ns) {
      runHere(lock, lane, lane->placed);
    } else {
      start(lock, *lane);
      runOnWorker(lock, lane, lane->placed);
    }
  }
}

void Executor::runOnWorker(Lock& lock, const SharedLane& lane, uint64_t end) {
  if (areWorkersDismissed_) return runHere(lock, lane, end);
  while (!lane->isPast(end) && !lane->steps.front()->isActive &&
         passControl(*lane, SharedStep(lane->steps.front())))
    continue;
  if (lane->isPast(end) || end <= lane->wanted) return;
  lane->wanted = end;
  if (std::exchange(lane->isInBacklog, true)) return;
  backlog_.push_back(lane);
  if (busyWorkers_ + backlog_.size() > workers_.size() && workers_.size() < kMostWorkers)
    workers_.push_back(startWithoutSignals([this] { work(); }));
  backlogGrew_.notify_one();
}

void Executor::work() {
  Lock lock(mutex_);
  while (true) {
    backlogGrew_.wait(lock, [this] { return areWorkersDismissed_ || !backlog_.empty(); });
    if (areWorkersDismissed_) return;
    const SharedLane lane = std::move(backlog_.front());
    backlog_.pop_front();
    ++busyWorkers_;
    while (!areWorkersDismissed_ && !lane->isPast(lane->wanted)) run(lock, lane, lane->wanted, {}, true);
    lane->isInBacklog = false;
    if (!areWorkersDismissed_) catchUp(lock);
    --busyWorkers_;
    changed_.notify_all();
  }
}

bool Executor::sleep(Lock& lock, Time::time_point until) {
  return Time::now() < until && changed_.wait_until(lock, until) == std::cv_status::no_timeout;
}

void Executor::dismissWorkers(Lock& lock) {
  // A kernel that never ends must not keep the process from ending.
  constexpr auto kLongestWait = 2s;
  areWorkersDismissed_ = true;
  backlogGrew_.notify_all();
  changed_.notify_all();
  changed_.wait_for(lock, kLongestWait, [this] { return busyWorkers_ == 0; });
}

void Executor::forgetThreads() {
  // Destroying these would wait for the threads, or end the process.
  std::construct_at(&changed_);
  std::construct_at(&backlogGrew_);
  for (std::thread& worker : workers_) std::construct_at(&worker);
  workers_.clear();
  busyWorkers_ = 0;
  backlog_.clear();
  for (const SharedJob& job : unfinished_) {
    job->lane->wanted = 0;
    job->lane->isInBacklog = false;
  }
  // What they were writing is half done. Their steps keep the commands, whose state is unknown.
  for (const SharedStep& step : std::exchange(active_, {})) {
    if (!step->isDone) fail(*step->job, ZE_RESULT_ERROR_DEVICE_LOST);
    step->isActive = false;
  }
}

}  // namespace zesim::sim

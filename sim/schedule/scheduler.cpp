#include "sim/schedule/scheduler.h"

#include <map>
#include <utility>

namespace zesim::sim {
namespace {

constexpr std::chrono::nanoseconds kForever = std::chrono::years(100);

// The next that has yet to run. One that is placed runs before any that is not.
template <typename Change>
SharedStep nextChange(const EventState& event) {
  const EventState::Tally& tally = std::is_same_v<Change, ResetEvent> ? event.resets : event.signals;
  if (tally.submitted == 0) return nullptr;
  return *std::ranges::find_if(event.pending, [&](const SharedStep& step) {
    return !step->isDone && step->command->as<Change>() != nullptr && (step->isPlaced || tally.placed == 0);
  });
}

// A withheld job fails when its turn comes, and only its signals matter: their waits must learn of that.
void keepOnlySignals(std::vector<SharedCommand>& commands) {
  std::erase_if(commands, [](const SharedCommand& command) { return command->as<SignalEvent>() == nullptr; });
  commands.insert(commands.begin(), makeControl(Nothing{}));
}

// The step after the lane's last job that signals an event.
uint64_t endOfLastSignaller(const Lane& lane) {
  for (uint64_t index = lane.end(); index-- > lane.first;) {
    const Step& step = *lane.at(index);
    if (!step.isDone && step.command->as<SignalEvent>() != nullptr) return step.job->end;
  }
  return lane.first;
}

}  // namespace

Deadline::Deadline(uint64_t nanoseconds) : isNever_(nanoseconds >= static_cast<uint64_t>(kForever.count())) {
  if (!isNever_) time_ = std::chrono::steady_clock::now() + std::chrono::nanoseconds(nanoseconds);
}

std::chrono::steady_clock::time_point Deadline::time() const {
  return isNever_ ? std::chrono::steady_clock::now() + kForever : time_;
}

Scheduler::Scheduler(Timing timing, std::function<Checks()> makeChecks)
    : makeChecks_(std::move(makeChecks)),
      checks_(makeChecks_()),
      executor_(mutex_, order_, checks_, timing) {}

SharedLane Scheduler::open(Backend& backend, std::string_view device, bool keepsOrderInPractice) {
  const Lock lock(mutex_);
  executor_.noteCaller();
  auto lane = std::make_shared<Lane>(Lane{backend, device, ++lanesEver_, keepsOrderInPractice});
  order_.open(*lane);
  return lane;
}

int64_t Scheduler::countNeverWaitedFor(const Lane& lane) const {
  int64_t jobs = 0;
  uint64_t counted = 0;
  const auto countOnce = [&](const Step& step) {
    jobs += std::exchange(counted, step.place.job) != step.place.job ? 1 : 0;
  };
  const auto seen = std::find_if(lane.unseen.rbegin(), lane.unseen.rend(),
                                 [this](const SharedStep& step) { return !order_.isInFlight(*step); });
  std::for_each(seen.base(), lane.unseen.end(), [&](const SharedStep& step) { countOnce(*step); });
  for (const SharedStep& step : lane.steps) {
    if (!step->isDone && !step->isActive && step->command->isWork()) countOnce(*step);
  }
  return jobs;
}

void Scheduler::close(const SharedLane& lane, bool processEnds) {
  Lock lock(mutex_);
  const int64_t jobs = countNeverWaitedFor(*lane);
  for (const auto& check : checks_) check->endQueue(jobs);
  executor_.drop(lock, lane, processEnds ? lane->first : endOfLastSignaller(*lane));
  // What has run counts as over, or every later command would have it as a rival.
  if (lane->isPast(lane->end())) {
    order_.observe(lane->timeline.list);
    order_.observe(lane->timeline.earlierLists);
  }
  order_.close(*lane);
  lane->lastJob = nullptr;
  if (!processEnds) executor_.catchUp(lock);
}

SharedStep Scheduler::makeStep(Job& job, SharedCommand shared, uint32_t position) {
  const Lane& lane = *job.lane;
  auto step = std::make_shared<Step>();
  step->command = std::move(shared);
  const SharedCommand& command = step->command;
  step->title = command->title;
  step->place = {lane.device, lane.number, job.number, job.order.isImmediate ? 0 : position};
  step->job = &job;
  step->index = lane.end();
  if (const auto* signal = command->as<SignalEvent>()) {
    if (signal->event->isCounterBased) signal->event->state = std::make_shared<EventState>();
    step->event = signal->event->state;
  } else if (const auto* reset = command->as<ResetEvent>()) {
    step->event = reset->event->state;
  }
  if (step->event) {
    step->event->pending.push_back(step);
    ++step->event->tallyOf(*step).submitted;
  }
  if (const auto* wait = command->as<WaitForEvent>()) step->event = wait->event->state;
  for (const Access& access : command->accesses) order_.noteUser(*access.allocation, step);
  return step;
}

bool Scheduler::wouldStall(const Lane& lane, const std::vector<SharedCommand>& commands) {
  const Lock lock(mutex_);
  std::map<const EventSlot*, bool> isSignalled;
  for (const SharedCommand& command : commands) {
    if (const auto* signal = command->as<SignalEvent>()) isSignalled[signal->event.get()] = true;
    if (const auto* reset = command->as<ResetEvent>()) isSignalled[reset->event.get()] = false;
    const auto* wait = command->as<WaitForEvent>();
    if (wait != nullptr &&
        !isSignalled.try_emplace(wait->event.get(), wait->event->state->latest != nullptr).first->second)
      return true;
  }
  return lane.placed < lane.end();
}

SharedJob Scheduler::submit(const SharedLane& lane, std::vector<SharedCommand> commands, ListOrder order,
                            std::string_view call, const Rehearse& rehearse) {
  auto job = std::make_shared<Job>();
  for (const SharedCommand& command : commands) {
    for (const auto& check : checks_) job->isWithheld |= !check->admit(*command, call);
    // A real device cannot be stopped at the wait, and would stay there.
    const auto* wait = executor_.mirrors() ? command->as<WaitForEvent>() : nullptr;
    job->isWithheld |= wait != nullptr && isAbandoned(*wait->event);
  }
  if (rehearse && !job->isWithheld && !wouldStall(*lane, commands)) job->isWithheld = !rehearse(commands);
  if (job->isWithheld) keepOnlySignals(commands);

  Lock lock(mutex_);
  executor_.noteCaller();
  job->lane = lane;
  job->order = order;
  job->number = ++jobsEver_;
  job->begin = lane->end();
  job->end = job->begin + commands.size();
  job->hostAtSubmission = order_.host();
  uint32_t position = 0;
  for (SharedCommand& command : commands) {
    position += command->isWork() ? 1 : 0;
    lane->steps.push_back(makeStep(*job, std::move(command), position));
  }
  lane->lastJob = job;
  executor_.add(job);
  // A lane that is stalled stays so.
  if (lane->placed == job->begin) order_.place(lane);
  executor_.wake();
  executor_.catchUp(lock);
  return job;
}

// A real wait has ended, so what holds up the mirror is a signal that zesim did not see. Whatever that
// followed is unknown, and is taken to be everything: that may hide a hazard, but invents none.
void Scheduler::catchUpWithDevice(Lock& lock, const SharedLane& lane, uint64_t end) {
  while (lane->placed < end) {
    order_.observeAll();
    order_.signal(*lane->at(lane->placed)->event);
  }
  executor_.runHere(lock, lane, end);
  executor_.catchUp(lock);
}

bool Scheduler::await(Lock& lock, const SharedLane& lane, uint64_t end, Sight sight,
                      const Deadline& deadline) {
  if (executor_.mirrors()) {
    catchUpWithDevice(lock, lane, end);
    return true;
  }
  while (true) {
    const uint64_t reachable = std::min(end, lane->placed);
    if (deadline.isNever()) {
      executor_.runHere(lock, lane, reachable, sight);
    } else {
      executor_.runOnWorker(lock, lane, reachable);
    }
    executor_.catchUp(lock);
    if (lane->isPast(end)) return true;
    if (std::min(end, lane->placed) == reachable && !executor_.sleep(lock, deadline.time()))
      return lane->isPast(end);
  }
}

bool Scheduler::wait(Job& job, const Deadline& deadline) {
  Lock lock(mutex_);
  if (!job.isFinished() && !await(lock, SharedLane(job.lane), job.end, {&job.list}, deadline)) return false;
  order_.observe(job.list);
  return true;
}

std::optional<uint64_t> Scheduler::wait(const SharedLane& lane, const Deadline& deadline) {
  Lock lock(mutex_);
  const SharedJob last = lane->lastJob;
  if (!last) return 0;
  if (!await(lock, lane, last->end, {&last->list, &last->earlierLists}, deadline)) return std::nullopt;
  // A job that failed early has no clocks of its own.
  const bool isStillLast = lane->lastJob == last;
  order_.observe(isStillLast ? lane->timeline.list : last->list);
  order_.observe(isStillLast ? lane->timeline.earlierLists : last->earlierLists);
  return last->number;
}

EventStatus Scheduler::look(EventState& event) {
  // The program has seen that the reset has run.
  if (!event.visible && event.resets.placed == 0) event.outgoing = nullptr;
  if (!event.visible) return event.isAbandoned() ? EventStatus::Abandoned : EventStatus::NotSignalled;
  order_.observe(event.visible->moment.before);
  return EventStatus::Signalled;
}

EventStatus Scheduler::wait(const EventSlot& event, const Deadline& deadline, bool onlyForJobs) {
  Lock lock(mutex_);
  const std::shared_ptr<EventState> state = event.state;
  if (executor_.mirrors() && !state->visible && !state->isAbandoned()) {
    if (const SharedStep signal = nextChange<SignalEvent>(*state))
      catchUpWithDevice(lock, SharedLane(signal->job->lane), signal->index + 1);
    if (!state->visible) order_.observeAll();
    return look(*state);
  }
  while (!state->visible) {
    const SharedStep signal = nextChange<SignalEvent>(*state);
    if (!signal && (onlyForJobs || state->isAbandoned())) break;
    if (signal) {
      // As far as it goes now, since meanwhile the host or another job may signal the event.
      const SharedLane lane = signal->job->lane;
      const uint64_t end = std::min(signal->index + 1, lane->placed);
      if (!await(lock, lane, end, {&signal->moment.before}, deadline)) break;
      if (signal->isDone && !signal->isAbandoned && !state->visible) {
        // It has been reset again already.
        order_.observe(signal->moment.before);
        return EventStatus::Signalled;
      }
      if (signal->isDone || signal->isPlaced || state->visible || nextChange<SignalEvent>(*state) != signal)
        continue;
    }
    if (!executor_.sleep(lock, deadline.time())) break;
  }
  return look(*state);
}

EventStatus Scheduler::query(const EventSlot& event) {
  {
    Lock lock(mutex_);
    const std::shared_ptr<EventState> state = event.state;
    if (state->visible) {
      if (const SharedStep reset = nextChange<ResetEvent>(*state))
        await(lock, SharedLane(reset->job->lane), reset->index + 1, {}, Deadline(0));
      return look(*state);
    }
  }
  return wait(event, Deadline(0), true);
}

bool Scheduler::isAbandoned(const EventSlot& event) {
  const Lock lock(mutex_);
  if (event.state->visible) return false;
  const SharedStep signal = nextChange<SignalEvent>(*event.state);
  return signal ? signal->job->isWithheld : event.state->isAbandoned();
}

std::optional<Period> Scheduler::periodOf(const EventSlot& event) {
  const Lock lock(mutex_);
  return event.state->visible ? std::optional(event.state->visible->period) : std::nullopt;
}

std::shared_ptr<EventSlot> Scheduler::makeEvent(bool isCounterBased) {
  auto event = std::make_shared<EventSlot>(EventSlot{isCounterBased, std::make_shared<EventState>()});
  if (isCounterBased) set(*event, true);
  return event;
}

void Scheduler::set(const EventSlot& event, bool isSignalled) {
  Lock lock(mutex_);
  if (!isSignalled) return Order::reset(*event.state);
  order_.signal(*event.state);
  executor_.wake();
  executor_.catchUp(lock);
}

void Scheduler::free(const std::shared_ptr<Allocation>& allocation, FreePolicy policy,
                     std::string_view call) {
  Lock lock(mutex_);
  if (policy != FreePolicy::Plain) {
    // Which kernels will reach it through other memory is not known, so it stays for all of them.
    allocation->lastJobAllowed = jobsEver_;
    executor_.keep(allocation);
  }
  allocation->isFreed = true;
  for (const SharedStep& user : std::exchange(allocation->users, {})) {
    if (policy == FreePolicy::Deferred || !order_.isInFlight(*user)) continue;
    if (policy == FreePolicy::Plain) {
      for (const auto& check : checks_) check->freeEarly(*allocation, *user, call);
      return;
    }
    // No real wait has ended, so a mirror that is held up stays so.
    if (!user->isDone && executor_.mirrors()) continue;
    if (!user->isDone) await(lock, SharedLane(user->job->lane), user->index + 1, {}, Deadline::never());
    order_.observe(user->moment.before.with(user->moment.stamp));
  }
}

uint64_t Scheduler::placements() {
  const Lock lock(mutex_);
  return order_.placements();
}

void Scheduler::lose(Job& job, ze_result_t result) {
  Lock lock(mutex_);
  if (const SharedLane lane = job.lane) {
    executor_.runHere(lock, lane, std::min(job.begin, lane->placed));
    if (!job.isFinished()) executor_.fail(job, result);
    executor_.catchUp(lock);
  }
  job.result = result;
}

std::vector<SharedJob> Scheduler::unfinishedJobs(const SharedLane& lane) {
  const Lock lock(mutex_);
  std::vector<SharedJob> jobs;
  for (const SharedStep& step : lane->steps) {
    if (!step->isDone && step->index + 1 == step->job->end) jobs.push_back(*step->job->amongUnfinished);
  }
  return jobs;
}

std::vector<SharedJob> Scheduler::unfinishedJobs(const EventSlot& signalled) {
  const Lock lock(mutex_);
  std::vector<SharedJob> jobs;
  for (const SharedStep& step : signalled.state->pending) {
    if (!step->isDone && step->command->as<SignalEvent>() != nullptr)
      jobs.push_back(*step->job->amongUnfinished);
  }
  return jobs;
}

void Scheduler::dismissWorkers() {
  Lock lock(mutex_);
  executor_.dismissWorkers(lock);
}

void Scheduler::restartInChild() {
  // A thread of the parent may have been inside a check, so the old ones are only kept.
  std::ranges::move(checks_, std::back_inserter(parentsChecks_));
  checks_ = makeChecks_();
  executor_.forgetThreads();
}

}  // namespace zesim::sim

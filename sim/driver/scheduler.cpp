#include "sim/driver/scheduler.h"

#include "sim/core/findings/findings.h"
#include "sim/core/system/pages.h"
#include "sim/core/system/process_mutex.h"
#include "sim/driver/driver.h"
#include "sim/driver/faults.h"
#include "zesim/abi/results.h"

namespace zesim::sim {
namespace {

// The device pins imported pages; zesim cannot, so it looks before it touches them.
bool isStillThere(const std::shared_ptr<Allocation>& allocation) {
  if (allocation->pages || isMapped(allocation->base, allocation->size)) return true;
  report(Rule::ImportUnmapped,
         "A job uses {} bytes of the process's own memory, which it has since unmapped. {}", allocation->size,
         kJobNotRun);
  return false;
}

ze_result_t run(const Work& work) {
  if (!std::ranges::all_of(work.memory, isStillThere)) return ZE_RESULT_ERROR_DEVICE_LOST;
  try {
    if (!work.run) return ZE_RESULT_SUCCESS;
    work.run();
    count(Stat::Commands);
    return ZE_RESULT_SUCCESS;
  } catch (...) {
    reportRefusal("A job");
    return ZE_RESULT_ERROR_UNKNOWN;
  }
}

template <typename Matches>
bool hasPendingWork(const Job& job, Matches matches) {
  return std::any_of(job.commands.begin() + job.next, job.commands.end(), [&](const Command& command) {
    const auto* work = std::get_if<std::shared_ptr<const Work>>(&command);
    return work != nullptr && (*work)->run && matches(**work);
  });
}

// Rule M13.
bool check(const Work& work) {
  for (const auto& allocation : work.memory) {
    if (!allocation->freed) continue;
    report(Rule::RunOnFreedMemory,
           "{} submitted a list that uses a {}-byte allocation which has been freed. Record the list again, "
           "or free later.",
           currentCall, allocation->size);
  }
  return !work.check || work.check();
}

void finish(Job& job, ze_result_t result) {
  if (job.start != 0)
    trace(Track::ofQueue(job.lane.lock()->number), "job", "job", job.start,
          {{"commands", std::to_string(job.commands.size())}, {"result", abi::resultName(result)}});
  for (; result != ZE_RESULT_SUCCESS && job.next < job.commands.size(); ++job.next) {
    if (const auto* signal = std::get_if<SignalEvent>(&job.commands[job.next]))
      signal->event->abandoned = true;
  }
  job.result = result;
  job.commands.clear();
  job.start = 0;
  job.next = 0;
}

template <typename Change>
bool willChange(const Job& job, const EventState& event) {
  return std::any_of(job.commands.begin() + job.next, job.commands.end(), [&](const Command& command) {
    const auto* change = std::get_if<Change>(&command);
    return change != nullptr && change->event.get() == &event;
  });
}

template <typename Change>
bool willChange(const Lane& lane, const EventState& event) {
  return std::ranges::any_of(lane.jobs, [&](const auto& job) { return willChange<Change>(*job, event); });
}

}  // namespace

Deadline::Deadline(uint64_t nanoseconds) {
  constexpr std::chrono::nanoseconds kForever = std::chrono::years(100);
  time_ = std::chrono::steady_clock::now() +
          std::chrono::nanoseconds(std::min<uint64_t>(nanoseconds, kForever.count()));
}

struct Scheduler::State {
  // Those with unfinished jobs, oldest first. They outlive their queues: another may wait for their events.
  std::vector<std::shared_ptr<Lane>> lanes;
  std::condition_variable changed;
  int64_t lanesEver = 0;
};

Scheduler::Scheduler()
    : lock_(processMutex(Shared::Schedule)), state_([]() -> State& {
        // Never destroyed, since calls may come from exit handlers.
        static auto& state = *new State;
        return state;
      }()) {
  std::erase_if(state_.lanes, [](const auto& lane) { return lane->jobs.empty(); });
}

std::shared_ptr<Job> Scheduler::submit(const std::shared_ptr<Lane>& lane, std::vector<Command> commands) {
  auto job = std::make_shared<Job>(Job{.commands = std::move(commands), .lane = lane});

  for (const Command& command : job->commands) {
    const auto* work = std::get_if<std::shared_ptr<const Work>>(&command);
    if (work != nullptr && !check(**work)) job->mayRun = false;
  }

  if (std::ranges::count(state_.lanes, lane) == 0) state_.lanes.push_back(lane);
  if (lane->number == 0) lane->number = ++state_.lanesEver;
  lane->jobs.push_back(job);
  runIfEager();
  state_.changed.notify_all();
  return job;
}

// Runs the lane's commands until `done()`. Returns false if it cannot get that far now.
template <typename Done>
bool Scheduler::advance(Lane& lane, Done done) {
  // Already further up the stack: two queues wait for each other.
  if (lane.advancing) return done();
  lane.advancing = true;
  while (!done() && !lane.jobs.empty()) {
    Job& job = *lane.jobs.front();
    if (!step(job)) break;
    if (job.finished()) lane.jobs.pop_front();
  }
  lane.advancing = false;
  return done();
}

template <typename Change>
bool Scheduler::advanceUntilChanged(const EventState& event) {
  const auto changed = [&] { return event.signalled == std::is_same_v<Change, SignalEvent>; };
  return changed() || std::ranges::any_of(state_.lanes, [&](const auto& lane) {
           return willChange<Change>(*lane, event) && advance(*lane, changed);
         });
}

// Runs one command. Returns false if that is a wait which cannot end now.
bool Scheduler::step(Job& job) {
  const Command& command = job.commands[job.next];
  if (job.start == 0 && isTracing()) job.start = hostNanoseconds();
  ze_result_t result = ZE_RESULT_SUCCESS;
  if (!job.mayRun) {
    result = ZE_RESULT_ERROR_DEVICE_LOST;
  } else if (const auto* awaited = std::get_if<WaitForEvent>(&command)) {
    // Waiting for a job that failed would be waiting for ever, so the failure is passed on.
    if (!advanceUntilChanged<SignalEvent>(*awaited->event)) {
      if (!awaited->event->abandoned) return false;
      result = ZE_RESULT_ERROR_DEVICE_LOST;
    }
  } else if (const auto* signal = std::get_if<SignalEvent>(&command)) {
    *signal->event = {.signalled = true};
    state_.changed.notify_all();
  } else if (const auto* reset = std::get_if<ResetEvent>(&command)) {
    *reset->event = {};
  } else {
    result = run(*std::get<std::shared_ptr<const Work>>(command));
  }
  if (result != ZE_RESULT_SUCCESS || ++job.next == job.commands.size()) finish(job, result);
  return true;
}

void Scheduler::runIfEager() {
  if (!machine().settings.eager) return;
  for (const auto& lane : state_.lanes) advance(*lane, [] { return false; });
}

// As the kernel aborts a job (rule T5). Those before it in its queue have run, and it counts as lost
// even if the eager schedule has run it too.
void Scheduler::lose(Job& job) {
  if (!job.finished()) {
    Lane& lane = *job.lane.lock();
    advance(lane, [&] { return job.finished() || lane.jobs.front().get() == &job; });
    std::erase_if(lane.jobs, [&](const auto& other) { return other.get() == &job; });
  }
  finish(job, faultInFlight);
  state_.changed.notify_all();
}

ze_result_t Scheduler::wait(const Jobs& jobs, const Deadline& deadline) {
  if (faultInFlight != ZE_RESULT_SUCCESS)
    std::ranges::for_each(jobs, [this](const auto& job) { lose(*job); });
  const auto finishes = [this](const auto& job) {
    return job->finished() || advance(*job->lane.lock(), [&] { return job->finished(); });
  };
  if (!state_.changed.wait_until(lock_, deadline.time(),
                                 [&] { return std::ranges::all_of(jobs, finishes); })) {
    return ZE_RESULT_NOT_READY;
  }
  const auto failed =
      std::ranges::find_if(jobs, [](const auto& job) { return job->result != ZE_RESULT_SUCCESS; });
  return failed == jobs.end() ? ZE_RESULT_SUCCESS : (*failed)->result;
}

bool Scheduler::wait(const EventState& event, const Deadline& deadline) {
  if (faultInFlight != ZE_RESULT_SUCCESS) {
    Jobs signallers;
    for (const auto& lane : state_.lanes) {
      std::ranges::copy_if(lane->jobs, std::back_inserter(signallers),
                           [&](const auto& job) { return willChange<SignalEvent>(*job, event); });
    }
    wait(signallers, deadline);
  }
  state_.changed.wait_until(lock_, deadline.time(), [&] {
    return advanceUntilChanged<SignalEvent>(event) ||
           ((machine().personality.hasNpuQuirks || event.abandoned) &&
            std::ranges::none_of(state_.lanes,
                                 [&](const auto& lane) { return willChange<SignalEvent>(*lane, event); }));
  });
  return event.signalled;
}

bool Scheduler::query(const EventState& event) {
  if (faultInFlight != ZE_RESULT_SUCCESS) return wait(event, Deadline(0));
  return event.signalled ? !advanceUntilChanged<ResetEvent>(event) : advanceUntilChanged<SignalEvent>(event);
}

void Scheduler::set(EventState& event, bool signalled) {
  event = {signalled};
  runIfEager();
  state_.changed.notify_all();
}

bool Scheduler::willUse(const Allocation& allocation) const {
  const auto uses = [&](const Work& work) {
    return std::ranges::any_of(work.memory, [&](const auto& used) { return used.get() == &allocation; });
  };
  return std::ranges::any_of(state_.lanes, [&](const auto& lane) {
    return std::ranges::any_of(lane->jobs, [&](const auto& job) { return hasPendingWork(*job, uses); });
  });
}

int64_t Scheduler::countUnwaited(const Lane& lane) {
  return std::ranges::count_if(
      lane.jobs, [](const auto& job) { return hasPendingWork(*job, [](const Work&) { return true; }); });
}

bool Scheduler::isBusy() { return !std::unique_lock(processMutex(Shared::Schedule), std::try_to_lock); }

}  // namespace zesim::sim

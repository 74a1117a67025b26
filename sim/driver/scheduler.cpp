#include "sim/driver/scheduler.h"

#include "sim/core/findings.h"
#include "sim/core/pages.h"
#include "sim/core/process_mutex.h"

namespace zesim::sim {
namespace {

// The device pins imported pages; zesim cannot, so it looks before it touches them.
bool isStillThere(const std::shared_ptr<Allocation>& allocation) {
  if (allocation->pages || isMapped(allocation->base, allocation->size)) return true;
  report(Rule::ImportUnmapped, "A job uses {} imported bytes that the process has since unmapped. {}",
         allocation->size, kJobNotRun);
  return false;
}

ze_result_t run(const Work& work) {
  if (!std::ranges::all_of(work.memory, isStillThere)) return ZE_RESULT_ERROR_DEVICE_LOST;
  try {
    if (work.run) work.run();
    return ZE_RESULT_SUCCESS;
  } catch (...) {
    reportRefusal("A job");
    return ZE_RESULT_ERROR_UNKNOWN;
  }
}

void finish(Job& job, ze_result_t result) {
  job.result = result;
  job.commands.clear();
  job.next = 0;
}

template <typename Change>
bool willChange(const Lane& lane, const EventState& event) {
  return std::ranges::any_of(lane.jobs, [&](const auto& job) {
    return std::any_of(job->commands.begin() + job->next, job->commands.end(), [&](const Command& command) {
      const auto* change = std::get_if<Change>(&command);
      return change != nullptr && change->event.get() == &event;
    });
  });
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
  bool mayRun = true;
  for (const Command& command : job->commands) {
    const auto* work = std::get_if<std::shared_ptr<const Work>>(&command);
    if (work != nullptr && (*work)->check && !(*work)->check()) mayRun = false;
  }
  if (!mayRun) {
    finish(*job, ZE_RESULT_ERROR_DEVICE_LOST);
    return job;
  }
  if (std::ranges::count(state_.lanes, lane) == 0) state_.lanes.push_back(lane);
  lane->jobs.push_back(job);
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
  ze_result_t result = ZE_RESULT_SUCCESS;
  if (const auto* awaited = std::get_if<WaitForEvent>(&command)) {
    if (!advanceUntilChanged<SignalEvent>(*awaited->event)) return false;
  } else if (const auto* signal = std::get_if<SignalEvent>(&command)) {
    set(*signal->event, true);
  } else if (const auto* reset = std::get_if<ResetEvent>(&command)) {
    set(*reset->event, false);
  } else {
    result = run(*std::get<std::shared_ptr<const Work>>(command));
  }
  if (++job.next == job.commands.size() || result != ZE_RESULT_SUCCESS) finish(job, result);
  return true;
}

ze_result_t Scheduler::wait(const Jobs& jobs, const Deadline& deadline) {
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
  state_.changed.wait_until(lock_, deadline.time(), [&] {
    return advanceUntilChanged<SignalEvent>(event) ||
           std::ranges::none_of(state_.lanes,
                                [&](const auto& lane) { return willChange<SignalEvent>(*lane, event); });
  });
  return event.signalled;
}

bool Scheduler::query(const EventState& event) {
  return event.signalled ? !advanceUntilChanged<ResetEvent>(event) : advanceUntilChanged<SignalEvent>(event);
}

void Scheduler::set(EventState& event, bool signalled) {
  event.signalled = signalled;
  state_.changed.notify_all();
}

}  // namespace zesim::sim

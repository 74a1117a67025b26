#pragma once

#include <functional>

#include "sim/schedule/executor.h"

namespace zesim::sim {

// When a wait gives up.
class Deadline {
 public:
  // From a Level Zero timeout.
  explicit Deadline(uint64_t nanoseconds);
  static Deadline never() { return Deadline(UINT64_MAX); }
  [[nodiscard]] bool isNever() const { return isNever_; }
  [[nodiscard]] std::chrono::steady_clock::time_point time() const;

 private:
  bool isNever_;
  std::chrono::steady_clock::time_point time_;
};

enum class EventStatus { NotSignalled, Signalled, Abandoned };
enum class FreePolicy { Plain, Blocking, Deferred };

// The one scheduler of a process, for all its devices. By default a job runs as late as the API allows, so
// that a missing wait gives a wrong value on every run. A wait with no deadline runs it on its own thread;
// any other hands it to a worker. No lock is held meanwhile.
class Scheduler {
 public:
  Scheduler(Timing timing, std::function<Checks()> makeChecks);

  SharedLane open(Backend& backend, std::string_view device, bool keepsOrderInPractice);
  // Drops the jobs that nothing can wait for any more: all if the process ends, else those after the last
  // signal.
  void close(const SharedLane& lane, bool processEnds);

  // `commands` is not empty. They are checked now, so that misuse is reported even if nobody waits.
  // They are rehearsed only if all that they wait for has been submitted.
  SharedJob submit(const SharedLane& lane, std::vector<SharedCommand> commands, ListOrder order,
                   std::string_view call, const Rehearse& rehearse = {});

  // False if the deadline comes first.
  bool wait(Job& job, const Deadline& deadline);
  // The number of the last job that it covered, or nothing if the deadline comes first.
  std::optional<uint64_t> wait(const SharedLane& lane, const Deadline& deadline);
  // With `onlyForJobs`, it returns at once if no submitted job signals the event.
  EventStatus wait(const EventSlot& event, const Deadline& deadline, bool onlyForJobs);
  // Unlike a wait, this also lets a job reset the event, since a program may be polling for that.
  EventStatus query(const EventSlot& event);

  // Whether the job that was to signal it has failed, or is withheld. The program learns nothing by this.
  bool isAbandoned(const EventSlot& event);

  // Of the command that signalled it. Nothing unless it is signalled. The program learns nothing by this.
  std::optional<Period> periodOf(const EventSlot& event);

  std::shared_ptr<EventSlot> makeEvent(bool isCounterBased);
  // From the host.
  void set(const EventSlot& event, bool isSignalled);

  void free(const std::shared_ptr<Allocation>& allocation, FreePolicy policy, std::string_view call);

  // How many commands could have started by now. See Step::placement.
  uint64_t placements();

  // As a kernel driver aborts a job. Those before it in its queue run first. It counts as lost even if it has
  // run.
  void lose(Job& job, ze_result_t result);
  std::vector<SharedJob> unfinishedJobs(const SharedLane& lane);
  std::vector<SharedJob> unfinishedJobs(const EventSlot& signalled);

  // The process is about to end: lets the workers finish their commands, and starts no more on them.
  void dismissWorkers();
  // To be held across fork(), after which the child calls the second.
  std::mutex& mutex() { return mutex_; }
  void restartInChild();

 private:
  using Lock = Executor::Lock;
  bool await(Lock& lock, const SharedLane& lane, uint64_t end, Sight sight, const Deadline& deadline);
  void catchUpWithDevice(Lock& lock, const SharedLane& lane, uint64_t end);
  bool wouldStall(const Lane& lane, const std::vector<SharedCommand>& commands);
  SharedStep makeStep(Job& job, SharedCommand shared, uint32_t position);
  [[nodiscard]] int64_t countNeverWaitedFor(const Lane& lane) const;
  EventStatus look(EventState& event);

  std::mutex mutex_;
  std::function<Checks()> makeChecks_;
  Checks checks_;
  Checks parentsChecks_;
  Order order_;
  Executor executor_;
  int64_t lanesEver_ = 0;
  uint64_t jobsEver_ = 0;
};

}  // namespace zesim::sim

#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "sim/schedule/check.h"
#include "sim/schedule/order.h"

namespace zesim::sim {

// When jobs run.
struct Timing {
  bool isEager = false;  // inside the call that submits them. Else when something waits for them
  std::chrono::nanoseconds jobTime{};  // if not 0, they start at once, and each command takes that long
  // A real device runs them. They pass through here at once, and a wait only tells that the real one has
  // ended.
  bool mirrors = false;
};

// What a wait will tell the program.
struct Sight {
  const Clock* first = nullptr;
  const Clock* second = nullptr;

  [[nodiscard]] bool covers(Stamp stamp) const {
    return (first != nullptr && first->covers(stamp)) || (second != nullptr && second->covers(stamp));
  }
};

// Runs placed steps through the checks and their back end, on a thread that asks for it or on a worker. Every
// function needs the scheduler's lock. Those that take it let go of it while a command runs.
class Executor {
 public:
  using Lock = std::unique_lock<std::mutex>;

  Executor(std::mutex& mutex, Order& order, const Checks& checks, Timing timing);
  ~Executor();

  [[nodiscard]] bool mirrors() const { return timing_.mirrors; }
  // Takes over a job whose steps are in its lane.
  void add(const SharedJob& job);
  // This thread is one of the program's that give the device work, or wait for it.
  void noteCaller();
  [[nodiscard]] const std::list<SharedJob>& unfinished() const { return unfinished_; }
  // Keeps the memory alive until the jobs up to its `lastJobAllowed` have finished.
  void keep(std::shared_ptr<Allocation> allocation);

  // Both run the lane's steps before `end`, which are placed, and those of other lanes that they wait for.
  void runHere(Lock& lock, const SharedLane& lane, uint64_t end, Sight sight = {});
  void runOnWorker(Lock& lock, const SharedLane& lane, uint64_t end);
  // Does what the timing asks for, in the lanes that the order has advanced.
  void catchUp(Lock& lock);

  // Ends the job, with its remaining steps not run.
  void fail(Job& job, ze_result_t result);
  // The same for the lane's jobs from step `begin` on, after the checks have had a last look.
  void drop(Lock& lock, const SharedLane& lane, uint64_t begin);

  // Sleeps until a step has ended or wake() is called. Returns false if the time came first.
  bool sleep(Lock& lock, std::chrono::steady_clock::time_point until);
  void wake() { changed_.notify_all(); }

  // From here on, jobs run on the threads that wait for them.
  void dismissWorkers(Lock& lock);
  // In a forked child, which has none of the threads that were at work.
  void forgetThreads();

 private:
  void run(Lock& lock, SharedLane lane, uint64_t end, Sight sight, bool isWorker);
  bool passControl(Lane& lane, const SharedStep& step);
  void start(Lock& lock, Lane& lane);
  [[nodiscard]] std::chrono::steady_clock::time_point earliestTime(const Step& step) const;
  void compute(Lock& lock, const SharedStep& step);
  template <typename Work>
  auto withoutLock(Lock& lock, const SharedStep& step, Work work);
  void complete(const SharedStep& step);
  void finish(Job& job, ze_result_t result);
  [[nodiscard]] Clock horizon() const;
  void work();

  std::mutex& mutex_;
  Order& order_;
  const Checks& checks_;
  Timing timing_;
  std::thread::id lastCaller_;
  bool hasSeveralCallers_ = false;
  std::condition_variable changed_;
  std::list<SharedJob> unfinished_;  // oldest first
  std::deque<std::shared_ptr<Allocation>> kept_;
  std::vector<SharedStep> active_;

  std::deque<SharedLane> backlog_;
  std::condition_variable backlogGrew_;
  std::vector<std::thread> workers_;
  size_t busyWorkers_ = 0;
  bool areWorkersDismissed_ = false;
};

}  // namespace zesim::sim

#include "sim/core/system/parallel.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <mutex>
#include <utility>

#include "sim/core/system/environment.h"
#include "sim/core/text/count.h"
#include "sim/core/text/text.h"

#ifdef ZESIM_PLAIN_THREADS
#include <future>
#include <vector>
#else
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#endif

namespace zesim::sim {
namespace {

#ifdef ZESIM_PLAIN_THREADS
// For TSan, which cannot see the synchronisation inside a oneTBB that was built without it.
void spread(size_t count, const std::function<void(size_t)>& task) {
  constexpr size_t kThreads = 4;
  std::vector<std::future<void>> workers;
  for (size_t first = 0; first < std::min(count, kThreads); ++first) {
    workers.push_back(std::async(std::launch::async, [&, first] {
      for (size_t i = first; i < count; i += kThreads) task(i);
    }));
  }
  for (auto& worker : workers) worker.get();
}
#else
void spread(size_t count, const std::function<void(size_t)>& task) {
  // An arena of our own leaves the host's settings alone, and keeps its tasks off a thread that
  // waits for ours. It is never destroyed, since calls may come from exit handlers.
  static auto& arena = *new tbb::task_arena(static_cast<int>(threadCount()));
  // Callers that find it taken go to one with many seats, and keep to their own tasks there, so that a long
  // job holds up no short one. Empty seats slow the stealing of work, which is why that one is not for all.
  constexpr unsigned kSeats = 16;
  static auto& annex = *new tbb::task_arena(static_cast<int>(threadCount() - 1 + kSeats), kSeats);
  static std::mutex taken;
  // A task that spreads further stays where it is.
  static thread_local bool isInTask = false;
  const auto runAll = [&] {
    const auto runOne = [&](size_t i) {
      const auto leave = [outer = std::exchange(isInTask, true)](bool* flag) { *flag = outer; };
      const std::unique_ptr<bool, decltype(leave)> restore(&isInTask, leave);
      task(i);
    };
    tbb::parallel_for(size_t{0}, count, runOne, tbb::simple_partitioner());
  };
  if (isInTask) return runAll();
  if (const std::unique_lock lock(taken, std::try_to_lock); lock) return arena.execute(runAll);
  annex.execute([&] { tbb::this_task_arena::isolate(runAll); });
}
#endif

// A forked child inherits the pool's books, but none of its threads.
bool ownsThePool() {
  static const pid_t owner = getpid();
  return getpid() == owner;
}

}  // namespace

int parseThreads(std::string_view text) {
  return trim(text).empty() ? INT_MAX : parseCount<int>("--threads", text);
}

size_t threadCount() {
  static const size_t count = [] {
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
    return std::min(cores, parseThreads(variable("ZESIM_THREADS")));
  }();
  return count;
}

void parallelFor(size_t count, const std::function<void(size_t)>& task) {
  if (count > 1 && threadCount() > 1 && ownsThePool()) return spread(count, task);
  for (size_t i = 0; i < count; ++i) task(i);
}

}  // namespace zesim::sim

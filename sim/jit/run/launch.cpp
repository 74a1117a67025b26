#include "sim/jit/run/launch.h"

#include <cstring>
#include <future>

#include "sim/core/system/parallel.h"
#include "sim/core/tensor/dims.h"
#include "sim/jit/run/group.h"

namespace zesim::sim::jit {
namespace {

using Runners = std::vector<std::unique_ptr<GroupRunner>>;

// One runner for each group. They take turns: those that poll first, and then those at a barrier of the
// device.
void runTogether(const Runners& runners, Watcher* watcher) {
  using enum GroupRunner::Halt;
  const auto countOf = [&](GroupRunner::Halt halt) {
    return std::ranges::count(runners, halt, &GroupRunner::halt);
  };
  for (size_t group = 0; group < runners.size(); ++group) runners[group]->run(group);
  while (countOf(Finished) < std::ssize(runners) && std::ranges::all_of(runners, &GroupRunner::goesOn)) {
    const GroupRunner::Halt next = countOf(Polling) > 0 ? Polling : AtGridBarrier;
    const int64_t waiting = countOf(next);
    if (next == AtGridBarrier && watcher != nullptr) watcher->passGridBarrier();
    for (const auto& runner : runners) {
      if (runner->halt() == next) runner->goOn(waiting);
    }
  }
}

}  // namespace

uint64_t Argument::address() const {
  uint64_t pointer = 0;
  std::memcpy(&pointer, value.data(), sizeof pointer);
  return pointer;
}

uint64_t localBytesOf(const KernelOutline& kernel, const std::vector<Argument>& arguments) {
  uint64_t bytes = kernel.localBytes;
  for (const Argument& argument : arguments) {
    if (argument.localBytes > 0) bytes = roundUp(bytes, kWidestAlignment) + argument.localBytes;
  }
  return bytes;
}

Triple Launch::globalId(const Triple& group, uint64_t item) const {
  Triple id = unflatten(item, groupSize);
  for (size_t axis = 0; axis < id.size(); ++axis)
    id[axis] += globalOffset[axis] + group[axis] * groupSize[axis];
  return id;
}

Violations Launch::run(const Memory& memory) const {
  // Enough tasks to balance the threads, and few enough that setting them up costs little.
  constexpr uint64_t kMostTasks = 64;
  constexpr uint64_t kItemsPerTask = 256;
  const uint64_t total = groupCount();
  // A watched launch runs on one thread, so that its findings are the same on any machine.
  const auto watcher =
      description().checks.watchKernels() ? std::make_unique<Watcher>(*this, memory.find) : nullptr;
  const uint64_t tasks = std::min({total, isCooperative || watcher ? 1 : kMostTasks,
                                   total / ((kItemsPerTask - 1) / itemsPerGroup() + 1) + 1});
  const auto boundary = [&](uint64_t task) { return total / tasks * task + std::min(task, total % tasks); };
  Progress progress(tasks);
  std::vector<Violations> found(tasks);
  std::vector<std::string> printed(tasks);
  const auto runTask = [&](size_t /*any*/) {
    const size_t task = progress.start();
    const auto finish = [task](Progress* of) { of->finish(task); };
    const std::unique_ptr<Progress, decltype(finish)> finisher(&progress, finish);
    Runners runners(isCooperative ? total : 1);
    for (auto& runner : runners)
      runner = std::make_unique<GroupRunner>(*this, memory, progress, task, watcher.get());
    if (isCooperative) {
      runTogether(runners, watcher.get());
    } else {
      for (uint64_t group = boundary(task); group < boundary(task + 1) && runners[0]->goesOn(); ++group)
        runners[0]->run(group);
    }
    for (const auto& runner : runners) {
      found[task].merge(runner->finish());
      printed[task] += runner->takePrinted();
    }
  };
  // The caller's stack may be small.
  constexpr uint32_t kSafeOnAnyStack = 4096;
  std::async(description().privateBytes > kSafeOnAnyStack ? std::launch::async : std::launch::deferred, [&] {
    parallelFor(tasks, runTask);
  }).get();
  Violations violations;
  for (size_t task = 0; task < tasks && progress.isWanted(task); ++task) {
    violations.merge(found[task]);
    if (memory.printed != nullptr)
      memory.printed->append(printed[task], 0, kMostPrintedBytes - memory.printed->size());
  }
  if (watcher) violations.addExplained(watcher->findings());
  return violations;
}

}  // namespace zesim::sim::jit

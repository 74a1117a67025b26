#include "sim/npu/forward/shadow.h"

#include <cstring>
#include <set>

#include "sim/checks/comparison.h"
#include "sim/checks/half_range.h"
#include "sim/core/findings/findings.h"
#include "sim/core/system/pages.h"
#include "sim/core/tensor/overlap.h"
#include "sim/driver/driver.h"
#include "sim/forward/device_memory.h"
#include "sim/forward/hooks.h"
#include "sim/graph/compute/copy.h"
#include "sim/npu/forward/difference.h"
#include "sim/npu/forward/real_graph.h"
#include "zesim/abi/results.h"

namespace zesim::sim {
namespace {

using SharedCommands = std::vector<SharedCommand>;

template <typename... Args>
void giveUpUnless(bool condition, fmt::format_string<Args...> reason, Args&&... args) {
  refuseUnless(condition, ZE_RESULT_ERROR_UNKNOWN, reason, std::forward<Args>(args)...);
}

ByteRange spanOf(const Access& access) {
  const auto end = static_cast<size_t>(access.endWith(access.view.strides));
  return ByteRange::of(access.view.data, end - access.allocation->offsetOf(access.view.data));
}

// The memory that some commands touch, as it was at one moment.
class MemoryCopy {
 public:
  MemoryCopy(const Context& context, const SharedCommands& commands, bool onlyWritten) {
    for (const SharedCommand& command : commands) {
      for (const Access& access : command->accesses) {
        if (access.view.elements() == 0 || (onlyWritten && !writes(access.mode))) continue;
        const ByteRange span = spanOf(access);
        ByteRange& hull = parts_.try_emplace(access.allocation.get(), Part{span}).first->second.range;
        hull = {std::min(hull.begin, span.begin), std::max(hull.end, span.end)};
      }
    }
    for (auto& [allocation, part] : parts_) {
      part.memory = allocateBytes(part.range.size() + kAlignment);
      readRealMemory(context, *allocation, part.range, part.at(part.range.data()));
    }
  }

  [[nodiscard]] View viewOf(const Access& access) const {
    View view = access.view;
    if (view.elements() > 0) view.data = parts_.at(access.allocation.get()).at(view.data);
    return view;
  }

 private:
  static constexpr size_t kAlignment = 64;
  struct Part {
    ByteRange range;
    std::shared_ptr<std::byte> memory;
    // It is aligned as the original.
    [[nodiscard]] std::byte* at(const std::byte* original) const {
      return memory.get() + range.begin % kAlignment + (original - range.data());
    }
  };
  std::map<const Allocation*, Part> parts_;
};

// Each event that the commands wait for, and do not signal themselves.
void waitForProducers(const Submission& submission, const SharedCommands& commands) {
  // A job on another queue may have reset the event since, and then nothing would end the wait.
  constexpr uint64_t kPatience = 10'000'000'000;
  giveUpUnless(submission.wait() == ZE_RESULT_SUCCESS, "zesim could not wait for the work before it.");
  std::set<const EventSlot*> signalled;
  for (const SharedCommand& command : commands) {
    if (const auto* signal = command->as<SignalEvent>()) signalled.insert(signal->event.get());
    const auto* wait = command->as<WaitForEvent>();
    if (wait == nullptr || signalled.contains(wait->event.get())) continue;
    // The event may have been destroyed since the list was recorded.
    auto* handle = static_cast<ze_event_handle_t>(wait->event->realHandle);
    giveUpUnless(handle != nullptr && !process().handles.wasDestroyed(handle) &&
                     real().zeEventHostSynchronize(handle, kPatience) == ZE_RESULT_SUCCESS,
                 "An event that it waits for was not signalled in time.");
  }
}

SharedCommands commandsToShadow(const Mirroring& mirrored) {
  SharedCommands commands;
  for (const auto& submitted : mirrored.submitted) {
    giveUpUnless(submitted.job->isFinished(), "It was submitted before the signal that it waits for.");
    giveUpUnless(!submitted.job->releasesOthers,
                 "An earlier job waits for its signal, and may then use its memory at once.");
    commands.insert(commands.end(), submitted.commands.begin(), submitted.commands.end());
  }
  for (const SharedCommand& command : commands) {
    if (const auto* graph = command->as<RunGraph>())
      giveUpUnless(graph->payload->shadow->obstacle.empty(), "{}", graph->payload->shadow->obstacle);
  }
  return commands;
}

// Plays the commands on the copy from before the job, and holds each graph against the one from after it.
class Replay {
 public:
  Replay(const SharedCommands& commands, const MemoryCopy& before, const MemoryCopy& after)
      : commands_(commands), before_(before), after_(after) {}

  void play() {
    // These come first, since playing changes the earlier copy.
    for (const SharedCommand& command : commands_) {
      if (command->as<RunGraph>() != nullptr) checkGaps(*command);
    }
    for (size_t i = 0; i < commands_.size(); ++i) {
      if (commands_[i]->isWork()) playCommand(i);
    }
  }

 private:
  void checkGaps(const Command& graph) const {
    for (size_t i = 0; i < graph.accesses.size(); ++i) {
      const Access& output = graph.accesses[i];
      if (!writes(output.mode) || output.view.isDense()) continue;
      ByteSet gaps(std::vector{spanOf(output)});
      for (const SharedCommand& command : commands_) {
        for (const Access& access : command->accesses) {
          if (writes(access.mode) && spansMeet(access.view, output.view))
            gaps = gaps.without(ByteSet(access.view));
        }
      }
      compareGaps(graph, i, gaps, before_.viewOf(output).data, after_.viewOf(output).data);
    }
  }

  // Whether memory still holds, after the job, what this command wrote there, and that was defined.
  [[nodiscard]] bool outputShows(size_t index, const Access& output) const {
    for (size_t later = index; later < commands_.size(); ++later) {
      for (const Access& access : commands_[later]->accesses) {
        if (&access != &output && (later == index || writes(access.mode)) &&
            shareBytes(access.view, output.view))
          return false;
      }
    }
    return !overlapsItself(output.view);
  }

  void playCommand(size_t index) {
    const Command& original = *commands_[index];
    Command moved = original;
    for (Access& access : moved.accesses) access.view = before_.viewOf(access);
    const auto* graph = original.as<RunGraph>();
    // The driver calls a boolean a byte, and the simulator's build does not.
    for (size_t i = 0; graph != nullptr && i < moved.accesses.size(); ++i)
      moved.accesses[i].view.type = graph->payload->graph->signature()->arguments[i].storedElement;
    // For the dump, since a state is read and written in one place.
    std::vector<std::vector<std::byte>> inputs(moved.accesses.size());
    for (size_t i = 0; graph != nullptr && !machine().settings.dumpFolder.empty() && i < inputs.size(); ++i) {
      const std::byte* start = moved.accesses[i].view.data;
      if (!writes(moved.accesses[i].mode))
        inputs[i].assign(start, start + spanOf(original.accesses[i]).size());
    }
    const Completion completion = machine().personality.backend->run(moved, {});
    if (graph == nullptr) return;
    reportSaturation(completion);
    bool isWhole = completion.result == ZE_RESULT_SUCCESS;
    std::vector<View> fromDevice(moved.accesses.size());
    bool differs = false;
    for (size_t i = 0; completion.result == ZE_RESULT_SUCCESS && i < moved.accesses.size(); ++i) {
      const Access& output = original.accesses[i];
      if (!writes(output.mode)) continue;
      if (!outputShows(index, output)) {
        isWhole = false;
        continue;
      }
      fromDevice[i] = after_.viewOf(output);
      differs |= !compareOutput(original, i, readReals(fromDevice[i]), readReals(moved.accesses[i].view),
                                machine().settings.tolerance);
    }
    if (differs && !machine().settings.dumpFolder.empty()) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (!inputs[i].empty()) moved.accesses[i].view.data = inputs[i].data();
      }
      saveDifference(machine().settings.dumpFolder, moved, fromDevice, machine().settings.tolerance);
    }
    // Later commands start from what the device gave, so that rounding does not add up.
    for (size_t i = 0; i < fromDevice.size(); ++i) {
      if (fromDevice[i].data != nullptr) copy(fromDevice[i], moved.accesses[i].view);
    }
    count(isWhole ? Stat::Shadowed : Stat::NotShadowed);
    if (!isWhole) {
      report(Rule::NotShadowed,
             "An output of {} was not compared: it overlaps an argument or a later write of its job, or the "
             "simulator failed.",
             *original.title);
    }
  }

  const SharedCommands& commands_;
  const MemoryCopy& before_;
  const MemoryCopy& after_;
};

}  // namespace

ze_result_t shadowGraphs(const Submission& submission) {
  std::optional<ze_result_t> sent;
  try {
    const SharedCommands commands = commandsToShadow(submission.mirrored);
    waitForProducers(submission, commands);
    const MemoryCopy before(submission.context, commands, false);
    if (sent = submission.send(); sent != ZE_RESULT_SUCCESS) return *sent;
    const ze_result_t ending = submission.wait();
    giveUpUnless(ending == ZE_RESULT_SUCCESS, "Its wait gave {}.", abi::resultName(ending));
    Replay(commands, before, MemoryCopy(submission.context, commands, true)).play();
  } catch (...) {
    const Refusal reason = currentRefusal();
    if (!sent) sent = submission.send();
    if (sent == ZE_RESULT_SUCCESS) noteNotShadowed(submission.mirrored, reason.what());
  }
  return *sent;
}

}  // namespace zesim::sim

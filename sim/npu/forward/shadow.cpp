#include "sim/npu/forward/shadow.h"

#include "sim/checks/comparison.h"
#include "sim/checks/oddities.h"
#include "sim/commands/bounded_arguments.h"
#include "sim/core/findings/findings.h"
#include "sim/core/system/pages.h"
#include "sim/core/tensor/overlap.h"
#include "sim/driver/objects/driver.h"
#include "sim/forward/device_memory.h"
#include "sim/graph/compute/copy.h"
#include "sim/npu/forward/difference.h"
#include "sim/npu/forward/real_graph.h"

namespace zesim::sim {
namespace {

using SharedCommands = std::vector<SharedCommand>;

// The memory that some commands touch, as it was at one moment.
class MemoryCopy {
 public:
  MemoryCopy(const Context& context, const SharedCommands& commands, bool onlyWritten) {
    for (const SharedCommand& command : commands) {
      for (const Access& access : command->accesses) {
        if (access.view.elements() == 0 || (onlyWritten && !writes(access.mode))) continue;
        const ByteRange span = spanOf(access.view);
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

const std::vector<GraphSignature::Argument>& simulatorsArguments(const Command& graph) {
  return graph.as<RunGraph>()->payload->graph->signature()->arguments;
}

// The driver calls a boolean a byte, and the simulator's build does not.
void useSimulatorsTypes(Command& graph) {
  for (size_t i = 0; i < graph.accesses.size(); ++i)
    graph.accesses[i].view.type = simulatorsArguments(graph)[i].storedElement;
}

// By argument. A state is read and written in one place, so the dump needs them from before the run.
using InputCopies = std::vector<std::vector<std::byte>>;

InputCopies copyInputs(const Command& graph) {
  InputCopies inputs(graph.accesses.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const View& view = graph.accesses[i].view;
    if (!writes(graph.accesses[i].mode)) inputs[i].assign(view.data, view.data + spanOf(view).size());
  }
  return inputs;
}

void dumpDifference(Command graph, InputCopies& inputs, const std::vector<View>& fromDevice) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].empty()) graph.accesses[i].view.data = inputs[i].data();
  }
  saveDifference(machine().settings.dumpFolder, graph, fromDevice, machine().settings.tolerance);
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
      ByteSet gaps(std::vector{spanOf(output.view)});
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
    Command moved = *commands_[index];
    for (Access& access : moved.accesses) access.view = before_.viewOf(access);
    if (moved.as<RunGraph>() == nullptr) return (void)machine().personality.backend->run(moved, {});
    const bool isWhole = playGraph(index, moved);
    count(isWhole ? Stat::Shadowed : Stat::NotShadowed);
    if (isWhole) return;
    report(Rule::NotShadowed,
           "An output of {} was not compared: it overlaps an argument or a later write of its job, or the "
           "simulator failed.",
           *moved.title);
  }

  // Returns whether every output was compared.
  bool playGraph(size_t index, Command& moved) {
    useSimulatorsTypes(moved);
    const bool dumps = !machine().settings.dumpFolder.empty() && !moved.as<RunGraph>()->signature->hasBounds;
    InputCopies inputs = dumps ? copyInputs(moved) : InputCopies();
    const Completion completion = machine().personality.backend->run(moved, {});
    if (completion.result != ZE_RESULT_SUCCESS) return false;
    reportOddities(completion);
    const Compared compared = compareOutputs(index, moved);
    if (compared.differs && dumps) dumpDifference(moved, inputs, compared.fromDevice);
    // Later commands start from what the device gave, so that rounding does not add up.
    for (size_t i = 0; i < moved.accesses.size(); ++i) {
      if (compared.fromDevice[i].data != nullptr) copy(compared.fromDevice[i], moved.accesses[i].view);
    }
    return compared.isWhole;
  }

  struct Compared {
    std::vector<View> fromDevice;  // by argument, with data for the outputs that were compared
    bool isWhole = true;
    bool differs = false;
  };

  // Cuts the bounded outputs of `moved` to the shapes of this run, since what lies beyond is not defined.
  Compared compareOutputs(size_t index, Command& moved) const {
    const Command& original = *commands_[index];
    Command shaped = original;
    const auto& arguments = simulatorsArguments(moved);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].isInput || !arguments[i].bounds) continue;
      const Dims shape = readShape(moved, i);
      shaped.accesses[i].view = viewAt(original, i, shape);
      moved.accesses[i].view = viewAt(moved, i, shape);
    }
    Compared compared{std::vector<View>(arguments.size())};
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!writes(original.accesses[i].mode)) continue;
      if (!outputShows(index, original.accesses[i])) {
        compared.isWhole = false;
        continue;
      }
      compared.fromDevice[i] = after_.viewOf(shaped.accesses[i]);
      compared.differs |= !compareOutput(shaped, i, readReals(compared.fromDevice[i]),
                                         readReals(moved.accesses[i].view), machine().settings.tolerance);
    }
    return compared;
  }

  const SharedCommands& commands_;
  const MemoryCopy& before_;
  const MemoryCopy& after_;
};

class GraphShadow final : public Shadow {
 public:
  using Shadow::Shadow;

 private:
  void beforeDevice(const Commands& commands) override {
    for (const SharedCommand& command : commands) {
      if (const auto* graph = command->as<RunGraph>())
        giveUpUnless(graph->payload->shadow->obstacle.empty(), "{}", graph->payload->shadow->obstacle);
    }
    waitForProducers(commands);
    before_ = std::make_unique<MemoryCopy>(context(), commands, false);
  }
  void afterDevice(const Commands& commands) override {
    Replay(commands, *before_, MemoryCopy(context(), commands, true)).play();
  }

  std::unique_ptr<MemoryCopy> before_;
};

}  // namespace

std::unique_ptr<Shadow> makeGraphShadow(RealQueue queue) {
  return std::make_unique<GraphShadow>(std::move(queue));
}

}  // namespace zesim::sim

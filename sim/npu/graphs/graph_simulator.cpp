#include "sim/npu/graphs/graph_simulator.h"

#include <fmt/ranges.h>

#include "sim/commands/bounded_arguments.h"
#include "sim/core/findings/trace.h"
#include "sim/core/tensor/overlap.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/simulator.h"
#include "sim/graph/compute/copy.h"

namespace zesim::sim {
namespace {

class RunWatcher final : public Observer {
 public:
  explicit RunWatcher(ProfilingQuery* query) : query_(query) {}

  // Later ones mostly follow from the first.
  [[nodiscard]] bool wants(Oddity::Kind kind) const override {
    return std::ranges::count(completion_.oddities, kind, &Oddity::kind) == 0;
  }
  void noticed(const Oddity& oddity) override { completion_.oddities.push_back(oddity); }

  void layerFinished(const Layer& layer) override {
    if (query_ != nullptr) times_.push_back({layer.head().label, hostNanoseconds() - start_});
    if (!isTracing()) return;
    trace(Track::ofLayers(), "layer", layer.head().label.name, layerStart_,
          {{"op", opName(layer.head().label)}, {"strategy", std::string(nameOf(layer.strategy))}});
    layerStart_ = hostNanoseconds();
  }

  [[nodiscard]] bool watchesSegments() const override { return isTracing(); }
  void segmentFinished(const Layer& layer, const Segment& segment, uint64_t start) const override {
    trace(Track::ofCluster(segment.cluster), "segment", layer.head().label.name, start,
          {{"origin", toString(segment.result.origin)}, {"shape", toString(segment.result.shape)}});
  }

  Completion finish() {
    if (query_ != nullptr) query_->store(std::move(times_));
    return std::move(completion_);
  }

 private:
  ProfilingQuery* query_;
  Completion completion_;
  uint64_t start_ = query_ != nullptr || isTracing() ? hostNanoseconds() : 0;
  uint64_t layerStart_ = start_;
  std::vector<LayerTime> times_;
};

std::atomic<uint64_t> busyTime = 0;

// The arguments of one call, for `--numerics`.
class Comparison {
 public:
  Comparison(const Command& command, numerics::Study* study)
      : command_(command), study_(study != nullptr && study->takesCall() ? study : nullptr) {}

  // In the order of the arguments, before anything is written.
  void add(bool isInput, const Dims& shape, const View& view) {
    if (study_ == nullptr) return;
    if (!isInput) return outputs_.push_back(view);
    const bool getsWritten = std::ranges::any_of(command_.accesses, [&](const Access& access) {
      return writes(access.mode) && spansMeet(access.view, view);
    });
    if (getsWritten) copy(view, copies_.emplace_back(Constant::allocate(view.type, view.shape)).view);
    inputs_.shapes.push_back(shape);
    inputs_.views.push_back(getsWritten ? copies_.back().view : view);
  }

  void finish() const try {
    if (study_ != nullptr) study_->compare(inputs_, outputs_);
  } catch (const Error& error) {
    report(Rule::NotSimulated, "--numerics cannot run {} with other rounding. {}", *command_.title,
           error.what());
  }

 private:
  const Command& command_;
  numerics::Study* study_;
  numerics::Inputs inputs_;
  std::vector<Constant> copies_;
  std::vector<View> outputs_;
};

void runStatic(const Command& command, const Program& program, RunWatcher& watcher, Comparison& comparison) {
  std::vector<View> views;
  views.reserve(command.accesses.size());
  for (const Argument& argument : program.plan().arguments)
    comparison.add(argument.isInput, argument.type.shape,
                   views.emplace_back(command.accesses[views.size()].view));
  program.run(views, &watcher);
}

// Throws Problem::BadModel, before it writes anything, if the graph cannot have the shapes of this run.
void runBounded(const Command& command, const CompiledGraph& graph, RunWatcher& watcher,
                Comparison& comparison) {
  const auto& described = command.as<RunGraph>()->signature->arguments;
  std::vector<size_t> indices;  // of the arguments that the plan has too
  std::vector<Dims> inputShapes;
  for (size_t i = 0; i < described.size(); ++i) {
    if (graph.arguments()[i].shapeOf) continue;
    indices.push_back(i);
    if (described[i].isInput)
      inputShapes.push_back(described[i].bounds ? readShape(command, i) : described[i].shape);
  }
  std::vector<std::pair<size_t, Dims>> outputShapes;
  const auto findView = [&](size_t number, const Dims& shape) {
    const size_t index = indices[number];
    const GraphSignature::Argument& argument = described[index];
    if (!argument.bounds) return command.accesses[index].view;
    // Some outputs grow as an input shrinks.
    require(!firstAboveBound(argument, shape), argument.isInput ? Problem::BadModel : Problem::NotSimulated,
            "{} comes to {}, which is more than it has at the inputs' upper bounds.", argument.description,
            shape);
    const std::string misfit = findMisfit(command, index, shape);
    require(misfit.empty(), Problem::BadModel, "{} comes to {}, but {}.", argument.description, shape,
            misfit);
    if (!argument.isInput) outputShapes.emplace_back(index, shape);
    View view = viewAt(command, index, shape);
    view.type = command.accesses[index].view.type;
    return view;
  };
  const auto findAndNote = [&](size_t number, const Dims& shape) {
    const View view = findView(number, shape);
    comparison.add(number < inputShapes.size(), shape, view);
    return view;
  };
  try {
    graph.boundedProgram()->run(inputShapes, findAndNote, &watcher);
  } catch (const Error& error) {
    if (error.problem() != Problem::BadModel) throw;
    fail(Problem::BadModel, "With inputs of {}, {} cannot run. {}", fmt::join(inputShapes, " and "),
         *command.title, error.what());
  }
  for (const auto& [index, shape] : outputShapes) writeShape(command, index, shape);
}

class GraphSimulator final : public Simulator {
  Completion compute(const Command& command, const Request& /*request*/) override {
    const GraphPayload& payload = *command.as<RunGraph>()->payload;
    const CompiledGraph& graph = *payload.graph;
    const uint64_t start = hostNanoseconds();
    RunWatcher watcher(payload.query.get());
    Comparison comparison(command, graph.study());
    try {
      graph.program() != nullptr ? runStatic(command, *graph.program(), watcher, comparison)
                                 : runBounded(command, graph, watcher, comparison);
    } catch (const Error& error) {
      if (error.problem() != Problem::BadModel) throw;
      return {.result = ZE_RESULT_ERROR_DEVICE_LOST, .shapeConflict = error.what()};
    }
    busyTime += hostNanoseconds() - start;
    comparison.finish();
    // Meteor Lake keeps no scratch memory apart (rule D15). Every graph is assumed to need some.
    if (payload.ownMemory && profile().device->isLunarLakeOrLater())
      payload.ownMemory->useScratch(std::max(graph.workspaceBytes(), kPageSize));
    return watcher.finish();
  }
};

}  // namespace

uint64_t busyNanoseconds() { return busyTime; }

std::unique_ptr<Backend> makeGraphSimulator() { return std::make_unique<GraphSimulator>(); }

}  // namespace zesim::sim

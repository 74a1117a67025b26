#include "sim/npu/graph_command.h"

#include "sim/core/findings/findings.h"
#include "sim/driver/driver.h"
#include "sim/graph/compute/half.h"

namespace zesim::sim {
namespace {

class RunWatcher final : public Observer {
 public:
  explicit RunWatcher(ProfilingQuery* query) : query_(query) {}

  void layerFinished(const Layer& layer, float peak) override {
    // Later layers mostly overflow because the first did.
    if (peak >= kHalfOverflow && !layer.addsMask && !std::exchange(overflowed_, true)) {
      const LayerLabel& label = layer.head().label;
      if (layer.convertsInput) {
        report(Rule::HalfRange,
               "Input '{}' has values beyond the range of fp16. They became ±{}. Scale them down.",
               label.name, kLargestHalf);
      } else {
        report(
            Rule::HalfRange,
            "Layer '{}' ({}) is the first whose values leave the range of fp16. They became ±{}. Scale them "
            "down, or name the op in compute-layers-with-higher-precision.",
            label.name, opName(label), kLargestHalf);
      }
    }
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

  void runFinished() {
    if (query_ != nullptr) query_->store(std::move(times_));
  }

 private:
  ProfilingQuery* query_;
  bool overflowed_ = false;
  uint64_t start_ = hostNanoseconds();
  uint64_t layerStart_ = start_;
  std::vector<LayerTime> times_;
};

struct Execution {
  std::shared_ptr<const CompiledGraph> graph;
  std::shared_ptr<ProfilingQuery> query;
  std::vector<BoundArgument> arguments;

  // Every argument gets its say, so that one run shows all the mistakes.
  [[nodiscard]] bool check() const {
    if (std::ranges::count(arguments, false, &BoundArgument::check) > 0) return false;
    const auto outputs = std::ranges::find(arguments, false, &BoundArgument::isInput);
    std::for_each(outputs, arguments.end(), [&](const BoundArgument& output) {
      std::for_each(arguments.begin(), outputs,
                    [&](const BoundArgument& input) { output.warnIfPartlyOver(input); });
    });
    return true;
  }

  void run() const {
    std::vector<View> views;
    views.reserve(arguments.size());
    for (const BoundArgument& argument : arguments) views.push_back(argument.view());
    RunWatcher watcher(query.get());
    graph->program().run(views, &watcher);
    watcher.runFinished();
    count(Stat::Executions);
    const auto strided = std::ranges::count(views, false, [](const View& view) { return view.isDense(); });
    count(Stat::StridedBindings, strided);
    graph->noteRun(strided > 0);
  }
};

}  // namespace

GraphCommand::GraphCommand(Graph& graph, std::shared_ptr<Context> context,
                           std::shared_ptr<ProfilingQuery> query)
    : graph_(graph.compiled()),
      context_(std::move(context)),
      query_(std::move(query)),
      bindings_(graph.takeBindings()),
      work_(bind(ZE_RESULT_ERROR_UNINITIALIZED)) {}

void GraphCommand::update(uint32_t index, const Binding& binding) {
  const std::scoped_lock lock(mutex_);
  if (binding.strides) {
    bindings_[index] = binding;
  } else {
    bindings_[index].address = binding.address;
    bindings_[index].dropStrides();
  }
  updated_ = true;
}

// Rule U7: a refused update is tried once. The next submission runs the old bindings, and the bad
// address comes up again with the next update.
std::shared_ptr<const Work> GraphCommand::freeze() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(updated_, false)) work_ = bind(ZE_RESULT_ERROR_UNKNOWN);
  return work_;
}

std::shared_ptr<const Work> GraphCommand::bind(ze_result_t refusal) const {
  auto execution = std::make_shared<Execution>(Execution{graph_, query_});
  auto work = std::make_shared<Work>();
  for (size_t i = 0; i < bindings_.size(); ++i) {
    execution->arguments.emplace_back(graph_->arguments()[i], i, bindings_[i], *context_, refusal);
    work->memory.push_back(execution->arguments.back().allocation());
  }
  work->check = [execution] { return execution->check(); };
  work->run = [execution] { execution->run(); };
  return work;
}

}  // namespace zesim::sim

#include "sim/npu/graph_simulator.h"

#include "sim/core/findings/trace.h"
#include "sim/driver/simulator.h"
#include "sim/graph/compute/half.h"

namespace zesim::sim {
namespace {

class RunWatcher final : public Observer {
 public:
  explicit RunWatcher(ProfilingQuery* query) : query_(query) {}

  void layerFinished(const Layer& layer, float peak) override {
    // Later layers mostly overflow because the first did.
    if (peak >= kHalfOverflow && !layer.addsMask && !completion_.saturation)
      completion_.saturation = {layer.head().label.name,
                                layer.convertsInput ? "" : opName(layer.head().label)};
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

class GraphSimulator final : public Simulator {
  Completion compute(const Command& command, const Request& /*request*/) override {
    const GraphPayload& payload = *command.as<RunGraph>()->payload;
    std::vector<View> views;
    views.reserve(command.accesses.size());
    for (const Access& access : command.accesses) views.push_back(access.view);
    RunWatcher watcher(payload.query.get());
    payload.graph->program().run(views, &watcher);
    return watcher.finish();
  }
};

}  // namespace

std::unique_ptr<Backend> makeGraphSimulator() { return std::make_unique<GraphSimulator>(); }

}  // namespace zesim::sim

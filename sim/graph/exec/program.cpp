#include "sim/graph/exec/program.h"

#include "sim/core/parallel.h"
#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/half.h"

namespace zesim::sim {
namespace {

// With less work than this, waking other threads costs more than it saves.
constexpr double kWorthSpreading = 32768;

}  // namespace

Program::Program(Plan plan)
    : plan_(std::move(plan)), layout_(WorkspaceLayout::of(plan_)), workspace_(allocateBytes(layout_.bytes)) {}

void Program::run(std::span<const View> arguments, Observer* observer) const {
  const std::scoped_lock lock(running_);
  for (const Layer& layer : plan_.layers) {
    const float peak = runLayer(layer, arguments);
    if (observer != nullptr) observer->layerFinished(layer, peak);
  }
  // On one thread, so that an output whose elements overlap gets the same values on every run.
  const auto outputs = arguments.last(plan_.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) copy(viewOf(plan_.outputs[i], arguments), outputs[i]);
}

View Program::viewOf(ValueId id, std::span<const View> arguments) const {
  const Value& value = plan_.values[id];
  std::byte* data = nullptr;
  switch (value.home) {
    case Value::Home::Argument:
      if (plan_.arguments[value.index].acceptsStrides) return arguments[value.index];
      data = arguments[value.index].data;
      break;
    case Value::Home::Constant:
      data = plan_.constants[value.index].view.data;
      break;
    case Value::Home::Workspace:
      data = workspace_.get() + layout_.offsets[value.index];
      break;
  }
  return {data, value.type, value.shape, denseStrides(value.shape, value.order)};
}

float Program::runLayer(const Layer& layer, std::span<const View> arguments) const {
  std::vector<const Segment*> segments;
  for (const Piece& piece : layer.pieces) {
    for (const Segment& segment : piece.segments) segments.push_back(&segment);
  }
  std::vector<float> peaks(segments.size() + 1);
  const auto runOne = [&](size_t i) { peaks[i] = runSegment(layer, *segments[i], arguments); };
  const double work = static_cast<double>(plan_.values[layer.result].shape.product()) *
                      static_cast<double>(layer.head().op->traits().effort);
  if (work >= kWorthSpreading) {
    parallelFor(segments.size(), runOne);
  } else {
    for (size_t i = 0; i < segments.size(); ++i) runOne(i);
  }
  return std::ranges::max(peaks);
}

float Program::runSegment(const Layer& layer, const Segment& segment, std::span<const View> arguments) const {
  const Window result{viewOf(layer.result, arguments).crop(segment.result), segment.result.origin};
  std::vector<Window> windows;
  for (const Layer::Stage& stage : layer.stages) {
    windows.clear();
    for (size_t i = 0; i < stage.operands.size(); ++i) {
      const Box box = &stage == &layer.head() ? segment.windows[i] : stage.op->window(i, segment.result);
      windows.push_back({viewOf(stage.operands[i], arguments).crop(box), box.origin});
    }
    stage.op->compute(windows, result);
  }
  return layer.rounds ? roundToHalf(result.view, result.view) : 0;
}

}  // namespace zesim::sim

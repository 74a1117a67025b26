#include "sim/graph/exec/program.h"

#include <utility>

#include "sim/core/parallel.h"
#include "sim/core/trace.h"
#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/half.h"

namespace zesim::sim {
namespace {

// With less work than this, waking other threads costs more than it saves.
constexpr double kWorthSpreading = 32768;

// Up to here a constant is widened once, rather than on every use.
constexpr int64_t kSmallConstant = int64_t{1} << 16;

// Attention masks hold such values on purpose, and work just as well saturated.
constexpr float kMaskMagnitude = 1e30F;

// Returns the largest magnitude that it had, or 0 if that tells nothing.
float roundConstant(Constant& constant) {
  const bool small = constant.view.elements() <= kSmallConstant;
  if (!small && constant.view.type == ElementType::F16) return 0;
  Constant rounded = Constant::allocate(small ? ElementType::F32 : ElementType::F16, constant.view.shape);
  const float peak = roundToHalf(constant.view, rounded.view);
  constant = std::move(rounded);
  return peak < kMaskMagnitude ? peak : 0;
}

}  // namespace

Program::Program(Plan plan)
    : plan_(std::move(plan)),
      layout_(WorkspaceLayout::of(plan_)),
      workspace_(allocateBytes(layout_.bytes)),
      constantPeaks_(plan_.constants.size()) {
  for (Value& value : plan_.values) {
    if (value.home != Value::Home::Constant) continue;
    auto& [constant, rounds] = plan_.constants[value.index];
    if (std::exchange(rounds, false)) constantPeaks_[value.index] = roundConstant(constant);
    value.type = constant.view.type;
  }
  for (const Layer& layer : plan_.layers) layer.head().op->prepare();
}

void Program::run(std::span<const View> arguments, Observer* observer) const {
  const std::scoped_lock lock(running_);
  for (const Layer& layer : plan_.layers) {
    const float peak =
        runLayer(layer, arguments, observer != nullptr && observer->watchesSegments() ? observer : nullptr);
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
      data = plan_.constants[value.index].source.view.data;
      break;
    case Value::Home::Workspace:
      data = workspace_.get() + layout_.offsets[value.index];
      break;
  }
  return {data, value.type, value.shape, denseStrides(value.shape, value.order)};
}

float Program::runLayer(const Layer& layer, std::span<const View> arguments, const Observer* watcher) const {
  std::vector<const Segment*> segments;
  for (const Piece& piece : layer.pieces) {
    for (const Segment& segment : piece.segments) segments.push_back(&segment);
  }
  std::vector<float> peaks(segments.size() + 1);
  const auto runOne = [&](size_t i) {
    const uint64_t start = watcher != nullptr ? hostNanoseconds() : 0;
    peaks[i] = runSegment(layer, *segments[i], arguments);
    if (watcher != nullptr) watcher->segmentFinished(layer, *segments[i], start);
  };
  const double work = static_cast<double>(plan_.values[layer.result].shape.product()) *
                      static_cast<double>(layer.head().op->traits().effort);
  if (watcher != nullptr) {
    size_t first = 0;
    for (const Piece& piece : layer.pieces) {
      parallelFor(piece.segments.size(), [&](size_t i) { runOne(first + i); });
      first += piece.segments.size();
    }
  } else if (work >= kWorthSpreading) {
    parallelFor(segments.size(), runOne);
  } else {
    for (size_t i = 0; i < segments.size(); ++i) runOne(i);
  }
  for (const Layer::Stage& stage : layer.stages) {
    for (const ValueId id : stage.operands) {
      if (plan_.values[id].home == Value::Home::Constant)
        peaks.push_back(constantPeaks_[plan_.values[id].index]);
    }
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

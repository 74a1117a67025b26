#include "sim/graph/exec/audit.h"

#include <cmath>
#include <utility>

#include "sim/graph/compute/half.h"
#include "sim/graph/compute/scan.h"

namespace zesim::sim {
namespace {

bool tolerates(Slack slack, Extremes values) {
  return (values.least > -kHalfOverflow || slack.below <= kLargestHalf) &&
         (values.most < kHalfOverflow || slack.above <= kLargestHalf);
}

SlackMap::For natureOf(const Excess& excess) {
  return excess.mayBeMask() ? SlackMap::For::Masks : SlackMap::For::AnyValue;
}

bool holdsMask(const View& view) {
  constexpr float kNearlyLargest = 60000;
  return isFloat(view.type) && anyFloat(view, [](float value) { return std::abs(value) >= kNearlyLargest; });
}

template <typename Test>
std::optional<int64_t> findInteger(const View& view, Test test) {
  std::optional<int64_t> found;
  anyChunk<int64_t>(view, [&](std::span<const int64_t> values) {
    const auto first = std::ranges::find_if(values, test);
    if (first != values.end()) found = *first;
    return found.has_value();
  });
  return found;
}

std::optional<int64_t> findBeyond32Bits(const View& view) {
  if (view.type == ElementType::I64)
    return findInteger(view, [](int64_t value) { return !std::in_range<int32_t>(value); });
  if (view.type == ElementType::U64)
    return findInteger(view, [](int64_t value) { return !std::in_range<uint32_t>(value); });
  return std::nullopt;
}

// The index, and the length that it misses.
std::optional<std::pair<int64_t, int64_t>> findBadIndex(const View& indices, const Dims& lengths) {
  for (const int64_t turn : Dims::iota(lengths.size())) {
    const View part = lengths.size() == 1 ? indices : partAlong(indices, indices.rank() - 1, turn, 1);
    const int64_t length = lengths[turn];
    if (const auto index =
            findInteger(part, [&](int64_t value) { return value < -length || value >= length; }))
      return std::pair(*index, length);
  }
  return std::nullopt;
}

}  // namespace

Excess Excess::of(const View& view) {
  Excess excess;
  anyFloat(view, [&](float value) {
    if (std::abs(value) >= kHalfOverflow && std::abs(value) < kMaskMagnitude)
      excess.values.add({value, value});
    return false;
  });
  return excess;
}

bool readsMask(const Plan& plan, const Sighting& seen) {
  // A mask mostly comes last, and may have become a later stage's constant.
  const auto hasMask = [&](const Layer::Stage& stage) {
    return std::ranges::any_of(stage.operands, [&](ValueId id) {
      const Value& value = plan.values[id];
      return value.home == Value::Home::Constant && holdsMask(plan.constants[value.index].source.view);
    });
  };
  return std::ranges::any_of(std::span(seen.layer.stages).subspan(1), hasMask) ||
         std::any_of(seen.operands.rbegin(), seen.operands.rend(), holdsMask);
}

Audit::Audit(const Plan& plan, std::vector<Excess> ofConstants)
    : plan_(plan), excesses_(std::move(ofConstants)) {
  for (const PlannedConstant& constant : plan.constants)
    wideIntegers_.push_back(findBeyond32Bits(constant.source.view));
}

const SlackMap& Audit::slackFor(SlackMap::For what) {
  std::optional<SlackMap>& map = slacks_[static_cast<size_t>(what)];
  return map ? *map : map.emplace(plan_, what);
}

void Audit::inspect(const Sighting& seen, Observer& observer) {
  using enum Oddity::Kind;
  const Layer::Stage& head = seen.layer.head();
  const auto tell = [&](Oddity::Kind kind, int64_t value = 0, int64_t length = 0) {
    observer.noticed(
        {kind, head.label.name, seen.layer.convertsInput ? "" : opName(head.label), value, length});
  };
  if (const Dims& lengths = head.op->traits().indexedLengths; !lengths.empty() && observer.wants(BadIndex)) {
    if (const auto bad = findBadIndex(seen.operands[1], lengths)) tell(BadIndex, bad->first, bad->second);
  }
  if (!plan_.roundsToHalf) return;
  if (observer.wants(Saturation) && saturates(seen)) tell(Saturation);
  if (observer.wants(Saturation) && observer.wants(SaturatedInfinity) && missesInfinity(seen))
    tell(SaturatedInfinity);
  if (!observer.wants(WideInteger)) return;
  if (const auto value = findWideInteger(seen)) tell(WideInteger, *value);
}

bool Audit::saturates(const Sighting& seen) {
  const Layer& layer = seen.layer;
  for (size_t stage = 0; stage < layer.stages.size(); ++stage) {
    for (size_t operand = 0; operand < layer.stages[stage].operands.size(); ++operand) {
      if (constantSaturates(seen, stage, operand)) return true;
    }
  }
  if (seen.unrounded.magnitude() < kHalfOverflow) return false;
  // The maximum of nothing is the lowest float, which is no overflow.
  if (!seen.operands.empty() && seen.operands[0].elements() == 0 &&
      layer.head().label.type.starts_with("Reduce"))
    return false;
  if (layer.convertsInput) {
    const Excess excess = Excess::of(seen.operands[0]);
    return !excess.isEmpty() && !tolerates(slackFor(natureOf(excess)).ofResult(layer), excess.values);
  }
  if (tolerates(slackFor(SlackMap::For::AnyValue).ofResult(layer), seen.unrounded)) return false;
  return !tolerates(slackFor(SlackMap::For::Masks).ofResult(layer), seen.unrounded) ||
         !readsMask(plan_, seen);
}

bool Audit::constantSaturates(const Sighting& seen, size_t stage, size_t operand) {
  const Value& value = plan_.values[seen.layer.stages[stage].operands[operand]];
  if (value.home != Value::Home::Constant || excesses_[value.index].isEmpty()) return false;
  const Excess& excess = excesses_[value.index];
  const SlackMap& map = slackFor(natureOf(excess));
  if (tolerates(map.ofOperand(seen.layer, stage, operand), excess.values)) return false;
  if (seen.layer.stages.size() > 1 || seen.layer.head().label.type != "Multiply") return true;
  // Zeros and ones times a large number make a mask, whose sign only the run tells.
  const Slack slack = map.ofResult(seen.layer);
  return anyFloat(seen.result,
                  [&](float each) { return each != 0 && each > -slack.below && each < slack.above; });
}

bool Audit::missesInfinity(const Sighting& seen) const {
  const Layer::Stage& head = seen.layer.head();
  return head.op->traits().compares && (head.label.type == "IsInf" || head.label.type == "IsFinite") &&
         plan_.values[head.operands[0]].home == Value::Home::Workspace &&
         anyFloat(seen.operands[0], [](float value) { return std::abs(value) == kLargestHalf; });
}

std::optional<int64_t> Audit::findWideInteger(const Sighting& seen) const {
  const Layer::Stage& head = seen.layer.head();
  // Of a delegated layer they may be the ends of a slice, which the compiler takes at any size.
  const bool checksConstants = head.label.type != "Delegated";
  for (size_t i = 0; i < head.operands.size(); ++i) {
    const Value& value = plan_.values[head.operands[i]];
    if (value.home == Value::Home::Constant && checksConstants && wideIntegers_[value.index])
      return wideIntegers_[value.index];
    if (value.home != Value::Home::Argument) continue;
    if (const auto found = findBeyond32Bits(seen.operands[i])) return found;
  }
  // Range is the one op that the device computes in 64 bits.
  return head.label.type == "Range" ? std::nullopt : findBeyond32Bits(seen.result);
}

}  // namespace zesim::sim

#include "sim/graph/exec/repeats.h"

#include <cstring>

#include "sim/graph/compute/copy.h"

namespace zesim::sim {
namespace {

constexpr int64_t kShortestAxis = 256;

bool haveSameBits(const View& first, const View& second) {
  std::array views = {first, second};
  mergeAxes(views);
  const int64_t size = sizeOf(first.type);
  bool same = true;
  forEachRow(views, [&](const std::array<Row, 2>& rows, int64_t length) {
    const int64_t atOnce = rows[0].step == size ? length : 1;
    for (int64_t i = 0; same && i < length; i += atOnce)
      same = std::memcmp(rows[0].from(i).data, rows[1].from(i).data, atOnce * size) == 0;
  });
  return same;
}

std::optional<RowRule> ruleFor(const Plan& plan, const Layer& layer, size_t axis) {
  const Op& op = *layer.head().op;
  const Dims& shape = plan.values[layer.result].shape;
  const auto row = [&](int64_t number) { return Box::whole(shape).along(axis, number, 1); };
  // A scale or a bias may differ from row to row.
  for (const Layer::Stage& stage : std::span(layer.stages).subspan(1)) {
    for (size_t i = 0; i < stage.operands.size(); ++i) {
      if (stage.operands[i] != layer.result && !repeatsAlong(*stage.op, i, shape.size(), axis))
        return std::nullopt;
    }
  }
  RowRule rule{axis};
  for (size_t i = 0; i < layer.head().operands.size(); ++i) {
    const Box first = op.window(i, row(0));
    const Box last = op.window(i, row(shape[axis] - 1));
    std::optional<size_t>& own = rule.operandAxes.emplace_back();
    if (first == last && first == op.window(i, row(1))) continue;
    own = std::ranges::mismatch(first.origin, last.origin).in1 - first.origin.begin();
    const Dims& lengths = plan.values[layer.head().operands[i]].shape;
    if (*own == lengths.size() || lengths[*own] != shape[axis] || first != first.along(*own, 0, 1) ||
        last != first.along(*own, shape[axis] - 1, 1))
      return std::nullopt;
  }
  return std::ranges::any_of(rule.operandAxes, &std::optional<size_t>::has_value) ? std::optional(rule)
                                                                                  : std::nullopt;
}

}  // namespace

std::vector<RowRule> RowRule::allOf(const Plan& plan, const Layer& layer) {
  constexpr size_t kMostOperands = 8;
  const Value& result = plan.values[layer.result];
  std::vector<RowRule> rules;
  if (result.shape.product() == 0 || layer.head().operands.size() > kMostOperands) return rules;
  for (size_t axis = 0; axis + 1 < result.shape.size(); ++axis) {
    if (result.shape[axis] < kShortestAxis || !layer.head().op->treatsAlike(axis)) continue;
    if (std::optional<RowRule> rule = ruleFor(plan, layer, axis)) rules.push_back(std::move(*rule));
  }
  return rules;
}

const Repeats::Gap* Repeats::gapOf(ValueId id) const {
  const Value& value = plan_.values[id];
  const auto found = value.home == Value::Home::Workspace ? gaps_.find(value.index) : gaps_.end();
  return found == gaps_.end() ? nullptr : &found->second;
}

bool Repeats::hasGap(ValueId id) const { return gapOf(id) != nullptr; }

std::optional<Repeats::Run> Repeats::runOf(ValueId id, const View& view, size_t axis) const {
  const int64_t length = view.shape[axis];
  // The view may be a reshaped one.
  if (const Gap* gap = gapOf(id)) {
    const bool isSameAxis =
        gap->view.shape[gap->axis] == length && gap->view.strides[gap->axis] == view.strides[axis];
    return isSameAxis ? std::optional(gap->run) : std::nullopt;
  }
  const auto countFrom = [&](int64_t outermost, int64_t step) {
    int64_t count = 1;
    const View row = partAlong(view, axis, outermost, 1);
    while (count < length && haveSameBits(row, partAlong(view, axis, outermost + count * step, 1))) ++count;
    return count;
  };
  if (const int64_t count = countFrom(0, 1); count >= length / 4) return Run{0, count};
  if (const int64_t count = countFrom(length - 1, -1); count >= length / 4)
    return Run{length - count, length};
  return std::nullopt;
}

std::optional<Repeats::Run> Repeats::commonRun(const Layer& layer, const RowRule& rule,
                                               std::span<const View> operands) const {
  // Comparing rows costs as much as most layers do, so only a product starts the search.
  if (layer.head().label.type != "MatMul" &&
      std::ranges::none_of(layer.head().operands, [&](ValueId id) { return hasGap(id); }))
    return std::nullopt;
  const int64_t length = plan_.values[layer.result].shape[rule.axis];
  Run common{0, length};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!rule.operandAxes[i]) continue;
    const std::optional<Run> own = runOf(layer.head().operands[i], operands[i], *rule.operandAxes[i]);
    if (!own) return std::nullopt;
    common = {std::max(common.first, own->first), std::min(common.end, own->end)};
  }
  const bool isAtAnEnd = common.first == 0 || common.end == length;
  return isAtAnEnd && common.end - common.first >= length / 4 ? std::optional(common) : std::nullopt;
}

bool Repeats::findsRun(const Layer& layer, std::span<const RowRule> rules,
                       std::span<const View> operands) const {
  return std::ranges::any_of(
      rules, [&](const RowRule& rule) { return commonRun(layer, rule, operands).has_value(); });
}

std::optional<Box> Repeats::narrow(const Layer& layer, std::span<const RowRule> rules,
                                   std::span<const View> operands, const View& result) {
  const std::vector<ValueId>& ids = layer.head().operands;
  for (const RowRule& rule : rules) {
    const std::optional<Run> run = commonRun(layer, rule, operands);
    if (!run) continue;
    for (size_t i = 0; i < ids.size(); ++i) {
      if (hasGap(ids[i]) && (!rule.operandAxes[i] || gapOf(ids[i])->run != *run)) complete(ids[i]);
    }
    gaps_.insert({plan_.values[layer.result].index, {result, rule.axis, *run}});
    const int64_t first = run->first == 0 ? run->kept() : 0;
    return Box::whole(result.shape)
        .along(rule.axis, first, result.shape[rule.axis] - (run->end - run->first - 1));
  }
  for (const ValueId id : ids) complete(id);
  return std::nullopt;
}

void Repeats::complete(ValueId id) {
  const Gap* gap = gapOf(id);
  if (gap == nullptr) return;
  const auto& [view, axis, run] = *gap;
  const View rest = partAlong(view, axis, run.first == 0 ? 0 : run.first + 1, run.end - run.first - 1);
  copy(partAlong(view, axis, run.kept(), 1).broadcast(rest.shape), rest);
  gaps_.erase(plan_.values[id].index);
}

}  // namespace zesim::sim

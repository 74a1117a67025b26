#include "sim/graph/exec/tasks.h"

#include <numeric>

#include "sim/core/system/parallel.h"
#include "sim/graph/plan/tiling/splitter.h"

namespace zesim::sim {
namespace {

// With less work than this, waking other threads costs more than it saves. It counts multiplications in a
// product, and reading and rounding an element takes as long as several.
constexpr double kWorthSpreading = 131072;
constexpr double kEffortOfAPass = 8;
// Of a task's result, so that it stays in the second cache beside its operands.
constexpr int64_t kCachedElements = int64_t{64} * 1024;
// A product fetches its weights once for each task, which takes as long as computing some rows.
constexpr int64_t kFewestRows = 96;

double workOf(const Layer& layer, const Dims& shape) {
  return static_cast<double>(shape.product()) *
         (static_cast<double>(layer.head().op->traits().effort) + kEffortOfAPass);
}

int64_t rowsOf(const Box& box, const Dims& order) {
  return order.empty() ? 1 : box.shape.product() / std::max<int64_t>(box.shape[order.back()], 1);
}

// If the second follows the first along some axis. Windows with a halo stay apart, as the plan gave them.
std::optional<Segment> join(const Layer& layer, const Segment& first, const Segment& second) {
  const Box& a = first.result;
  const Box& b = second.result;
  const size_t axis = std::ranges::mismatch(a.origin, b.origin).in1 - a.origin.begin();
  if (axis == a.origin.size() || b != a.along(axis, a.end(axis), b.shape[axis])) return std::nullopt;
  Segment both =
      makeSegment(layer, first.cluster, a.along(axis, a.origin[axis], a.shape[axis] + b.shape[axis]));
  if (both.windows.size() != first.windows.size() || both.windows.size() != second.windows.size())
    return std::nullopt;
  for (size_t i = 0; i < both.windows.size(); ++i) {
    const bool isShared = both.windows[i] == first.windows[i] && both.windows[i] == second.windows[i];
    if (!isShared && both.windows[i].shape.product() !=
                         first.windows[i].shape.product() + second.windows[i].shape.product())
      return std::nullopt;
  }
  return both;
}

// In pairs, for as long as each thread still gets the same number.
void joinSmall(const Layer& layer, const Dims& order, int64_t threads, std::vector<Segment>& segments) {
  while (std::ssize(segments) % (2 * threads) == 0 && !segments.empty()) {
    const Box& box = segments[0].result;
    if (2 * box.shape.product() > kCachedElements && rowsOf(box, order) >= kFewestRows) return;
    std::vector<Segment> joined;
    for (size_t i = 0; i < segments.size(); i += 2) {
      std::optional<Segment> both = join(layer, segments[i], segments[i + 1]);
      if (!both) return;
      joined.push_back(std::move(*both));
    }
    segments = std::move(joined);
  }
}

void cutAlong(const Layer& layer, const Segment& segment, size_t axis, int64_t count,
              std::vector<Segment>& parts) {
  const Box& box = segment.result;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t first = box.shape[axis] * i / count;
    parts.push_back(
        makeSegment(layer, segment.cluster,
                    box.along(axis, box.origin[axis] + first, box.shape[axis] * (i + 1) / count - first)));
  }
}

// Each thread takes a run of neighbours. Returns whether none then has much more than its share.
bool areEven(std::span<const Segment> segments, int64_t threads) {
  constexpr double kSlack = 1.04;
  std::vector<double> loads(threads);
  for (size_t i = 0; i < segments.size(); ++i)
    loads[i * threads / segments.size()] += static_cast<double>(segments[i].result.shape.product());
  return std::ranges::max(loads) * static_cast<double>(threads) <=
         kSlack * std::reduce(loads.begin(), loads.end());
}

// A plan gives the spare rows to its first clusters, which would all fall to the first thread.
void evenOut(const Layer& layer, int64_t threads, std::vector<Segment>& segments) {
  // Below this effort, a thread gains more from staying on the rows that are in its cache.
  constexpr int64_t kWorthDealing = 256;
  const int64_t count = std::ssize(segments);
  if (count == 0 || count % threads != 0 || areEven(segments, threads)) return;
  std::optional<Segment> whole = segments[0];
  for (int64_t i = 1; whole && i < count; ++i) whole = join(layer, *whole, segments[i]);
  std::vector<Segment> parts;
  if (whole) {
    const Dims& shape = whole->result.shape;
    cutAlong(layer, *whole, std::ranges::mismatch(shape, segments[0].result.shape).in1 - shape.begin(), count,
             parts);
  } else if (layer.head().op->traits().effort >= kWorthDealing) {
    for (int64_t thread = 0; thread < threads; ++thread) {
      for (int64_t i = thread; i < count; i += threads) parts.push_back(segments[i]);
    }
  }
  if (!parts.empty() && areEven(parts, threads)) segments = std::move(parts);
}

// Into `forThreads` parts, or more if it is too large for the cache.
void cutUp(const Layer& layer, const Dims& order, const Segment& segment, int64_t forThreads,
           std::vector<Segment>& parts) {
  const Box& box = segment.result;
  const int64_t forCache =
      std::min(ceilDiv(box.shape.product(), kCachedElements), rowsOf(box, order) / kFewestRows);
  for (const int64_t axis : order) {
    if (layer.head().op->traits().wholeAxes.contains(axis)) continue;
    const int64_t forRows = axis == order.back() ? 1 : std::min(forCache, box.shape[axis] / 2);
    const int64_t count = std::max(forThreads, forRows / forThreads * forThreads);
    if (count == 1 || box.shape[axis] < 2 * count) continue;
    return cutAlong(layer, segment, axis, count, parts);
  }
  parts.push_back(segment);
}

Tasks fitToHost(const Layer& layer, const Dims& order, std::vector<Segment> segments, double work) {
  const auto threads =
      static_cast<int64_t>(std::clamp(2 * work / kWorthSpreading, 1.0, static_cast<double>(threadCount())));
  joinSmall(layer, order, threads, segments);
  evenOut(layer, threads, segments);
  Tasks tasks{{}, threads > 1};
  for (const Segment& segment : segments)
    cutUp(layer, order, segment, ceilDiv(threads, std::ssize(segments)), tasks.segments);
  return tasks;
}

// Its tasks, if it can follow those layers.
std::optional<std::vector<Segment>> follow(const Plan& plan, std::span<const Layer> chain,
                                           const Tasks& leader, const Layer& layer) {
  const Dims& shape = plan.values[layer.result].shape;
  const Op& op = *layer.head().op;
  if (shape != plan.values[chain[0].result].shape || op.traits().effort > kEffortOfAPass ||
      op.traits().operands.size() > 3 || op.sliding() != nullptr)
    return std::nullopt;
  std::vector<Segment> segments;
  bool readsChain = false;
  for (const Segment& task : leader.segments) {
    const auto isWhole = [&](int64_t axis) { return task.result.shape[axis] == shape[axis]; };
    if (!std::ranges::all_of(op.traits().wholeAxes, isWhole)) return std::nullopt;
    const Segment& own = segments.emplace_back(makeSegment(layer, task.cluster, task.result));
    for (size_t i = 0; i < own.windows.size(); ++i) {
      const ValueId id = layer.head().operands[own.firstOperand + i];
      const Value& operand = plan.values[id];
      for (const Layer& earlier : chain) {
        if (operand.home != Value::Home::Workspace || operand.index != plan.values[earlier.result].index)
          continue;
        if (id != earlier.result || own.windows[i] != task.result) return std::nullopt;
        readsChain = true;
      }
    }
  }
  return readsChain ? std::optional(std::move(segments)) : std::nullopt;
}

}  // namespace

Tasks Tasks::of(const Plan& plan, const Layer& layer) {
  std::vector<Segment> segments;
  for (const Piece& piece : layer.pieces)
    segments.insert(segments.end(), piece.segments.begin(), piece.segments.end());
  const Value& result = plan.values[layer.result];
  return fitToHost(layer, result.order, std::move(segments), workOf(layer, result.shape));
}

Tasks Tasks::of(const Plan& plan, const Layer& layer, const Box& box) {
  return fitToHost(layer, plan.values[layer.result].order, {makeSegment(layer, 0, box)},
                   workOf(layer, box.shape));
}

std::vector<Chain> formChains(const Plan& plan, std::vector<Tasks>& tasks) {
  // All results of a chain are alive at once.
  constexpr int64_t kMostBytes = int64_t{32} << 20;
  std::vector<Chain> chains;
  for (size_t i = 0; i < plan.layers.size(); ++i) {
    std::optional<std::vector<Segment>> segments;
    if (!chains.empty() && tasks[chains.back().first].areWorthSpreading) {
      const auto chain = std::span(plan.layers).subspan(chains.back().first, i - chains.back().first);
      if (chain.size() < Chain::kLongest &&
          plan.bufferBytes[plan.values[chain[0].result].index] * (std::ssize(chain) + 1) <= kMostBytes)
        segments = follow(plan, chain, tasks[chains.back().first], plan.layers[i]);
    }
    if (!segments) {
      chains.push_back({i, i + 1});
      continue;
    }
    tasks[i] = {std::move(*segments), true};
    ++chains.back().end;
  }
  return chains;
}

}  // namespace zesim::sim

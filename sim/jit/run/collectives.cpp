#include "sim/jit/run/collectives.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <tuple>

namespace zesim::sim::jit {
namespace {

using Kind = Collective::Kind;

uint64_t combine(Collective::Operation operation, uint64_t a, uint64_t b) {
  using enum Collective::Operation;
  const auto x = std::bit_cast<double>(a);
  const auto y = std::bit_cast<double>(b);
  const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };
  switch (operation) {
    case Add:
      return a + b;
    case Multiply:
      return a * b;
    case And:
      return a & b;
    case Or:
      return a | b;
    case Xor:
      return a ^ b;
    case Min:
      return std::min<int64_t>(a, b);
    case Max:
      return std::max<int64_t>(a, b);
    case UnsignedMin:
      return std::min(a, b);
    case UnsignedMax:
      return std::max(a, b);
    case FloatAdd:
      return bits(x + y);
    case FloatMultiply:
      return bits(x * y);
    case FloatMin:
      return bits(std::fmin(x, y));
    case FloatMax:
      break;
  }
  return bits(std::fmax(x, y));
}

// What an item that is absent would give is not defined. Here the asker keeps its own value.
void shuffle(uint64_t site, std::span<ItemState> items) {
  for (ItemState& item : items) {
    if (item.collective != site) continue;
    const bool isThere = item.operand < items.size() && items[item.operand].collective == site;
    item.operand = isThere ? items[item.operand].value : item.value;
  }
  for (ItemState& item : items) {
    if (item.collective == site) item.value = item.operand;
  }
}

void accumulate(const Collective& collective, uint64_t site, std::span<ItemState> items) {
  std::optional<uint64_t> total;
  for (ItemState& item : items) {
    if (item.collective != site) continue;
    const uint64_t before = total.value_or(collective.identity);
    if (!total || collective.kind != Kind::First)
      total = total ? combine(collective.operation, *total, item.value) : item.value;
    item.value = collective.kind == Kind::ExclusiveScan ? before : *total;
  }
  if (collective.kind != Kind::Reduce) return;
  for (ItemState& item : items) {
    if (item.collective == site) item.value = *total;
  }
}

// What an absent lane would hold counts as 0.
void multiply(const ProductShape& shape, uint32_t lanes, std::span<ItemState> items) {
  const auto [m, k, n, run] = shape;
  const std::array<uint32_t, 3> bounds = shape.bounds(lanes);
  const auto gather = [&](uint32_t count, uint32_t start, uint32_t atOnce) {
    std::vector<double> whole(count);
    for (uint32_t i = 0; i < count; ++i) {
      if (const uint32_t lane = i / atOnce % lanes; lane < items.size())
        whole[i] = items[lane].matrices[start + i / (atOnce * lanes) * atOnce + i % atOnce];
    }
    return whole;
  };
  const std::vector<double> a = gather(m * k, 0, run);
  const std::vector<double> b = gather(k * n, bounds[0], 1);
  for (uint32_t i = 0; i < shape.m * shape.n; ++i) {
    if (i % lanes >= items.size()) continue;
    double& sum = items[i % lanes].matrices[bounds[1] + i / lanes];
    for (uint32_t step = 0; step < k; ++step) sum += a[i / n * k + step] * b[step * n + i % n];
  }
}

}  // namespace

void resolve(const KernelDescription& kernel, uint64_t site, std::span<ItemState> items) {
  const Collective& collective = kernel.collectives[site];
  if (collective.kind == Kind::Shuffle) {
    shuffle(site, items);
  } else if (collective.kind == Kind::Product) {
    multiply(collective.product, kernel.subGroupSize, items);
  } else if (collective.kind != Kind::Barrier) {
    const size_t step = collective.cluster == 0 ? items.size() : collective.cluster;
    for (size_t first = 0; first < items.size(); first += step)
      accumulate(collective, site, items.subspan(first, std::min(step, items.size() - first)));
  }
}

uint64_t nextInSubGroup(const KernelDescription& kernel, std::span<const ItemState> items, uint64_t last) {
  // Items that have left a loop wait for those still in it. Within one, the rest of a turn comes before the
  // next.
  const auto rank = [&](uint64_t site) {
    const Collective& waiting = kernel.collectives[site];
    if (last == ItemState::kFinished) return std::tuple(ptrdiff_t{0}, false, waiting.order);
    const Collective& previous = kernel.collectives[last];
    const auto shared = std::ranges::find_first_of(previous.loops, waiting.loops);
    return std::tuple(shared - previous.loops.begin(),
                      shared != previous.loops.end() && waiting.order <= previous.order, waiting.order);
  };
  uint64_t next = ItemState::kFinished;
  for (const ItemState& item : items) {
    const uint64_t site = item.collective;
    if (site == next || site == ItemState::kFinished || kernel.collectives[site].wholeGroup) continue;
    if (next == ItemState::kFinished || rank(site) < rank(next)) next = site;
  }
  return next;
}

}  // namespace zesim::sim::jit

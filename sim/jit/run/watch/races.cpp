#include "sim/jit/run/watch/races.h"

#include <fmt/ranges.h>

#include <bit>
#include <cstring>

#include "sim/jit/run/violations.h"

namespace zesim::sim::jit {
namespace {

using Rival = ItemOrder::Rival;

template <typename Cell>
void splitCells(std::vector<Cell>& cells, unsigned halvings) {
  std::vector<Cell> finer(cells.size() << halvings);
  for (size_t i = 0; i < finer.size(); ++i) finer[i] = cells[i >> halvings];
  cells = std::move(finer);
}

}  // namespace

void RaceFinder::Page::refine(unsigned bits) {
  splitCells(writes, cellBits - bits);
  for (std::vector<Pair>& pairs : sharers) splitCells(pairs, cellBits - bits);
  cellBits = bits;
}

RaceFinder::Page& RaceFinder::pageOf(uint64_t address) {
  const uint64_t number = address / kPageSize;
  auto& [recentNumber, page] = recent_[number % recent_.size()];
  if (recentNumber != number) page = &pages_[recentNumber = number];
  return *page;
}

void RaceFinder::see(const SeenAccess& access, uint64_t item, bool writes, const std::byte* overwritten) {
  Current now{access, order_.stamp(access.site, item), writes, kernel_.accesses[access.site].isAtomic,
              access.address};
  const auto widest = static_cast<unsigned>(std::countr_zero(access.address | access.bytes));
  while (now.address < access.address + access.bytes) {
    Page& page = pageOf(now.address);
    if (widest < page.cellBits) page.refine(widest);
    seeCell(page, now, overwritten == nullptr ? nullptr : overwritten + (now.address - access.address));
    now.address += uint64_t{1} << page.cellBits;
  }
}

void RaceFinder::seeAtomic(const SeenAccess& access, uint64_t item, bool writes, Ordering ordering) {
  const Rival reach = ItemOrder::reachOf(ordering);
  hasNarrowAtomics_ = hasNarrowAtomics_ || reach != Rival::Group;
  reaches_[access.site] = std::max(reaches_[access.site], reach);
  see(access, item, writes, nullptr);
}

void RaceFinder::seeCell(Page& page, const Current& now, const std::byte* overwritten) {
  const size_t cell = now.address % kPageSize >> page.cellBits;
  const auto rivalOf = [&](Stamp earlier) {
    return order_.rivalOf(earlier, now.stamp.item, now.access.space);
  };
  const auto holdAgainst = [&](Sharing kind) {
    const bool areAtomic = now.isAtomic && kind != Reads;
    if (page.sharers[kind].empty() || (areAtomic && !hasNarrowAtomics_)) return;
    for (const Stamp earlier : page.sharers[kind][cell]) {
      const Rival reach =
          areAtomic ? std::min(reaches_[earlier.site], reaches_[now.stamp.site]) : Rival::None;
      if (rivalOf(earlier) > reach) judge(earlier, kind == AtomicWrites, now);
    }
  };
  if (now.writes) holdAgainst(Reads);
  if (now.writes) holdAgainst(AtomicReads);
  holdAgainst(AtomicWrites);
  if (!page.writes.empty() && rivalOf(page.writes[cell]) != Rival::None) {
    // Writes of one value are no race. The earlier one stays, since it is a rival of whoever comes next.
    const bool isSame =
        overwritten != nullptr &&
        std::memcmp(overwritten, std::bit_cast<const void*>(now.address), size_t{1} << page.cellBits) == 0;
    if (isSame && order_.wasHandedOver(page.writes[cell], now.stamp.item) != true) return;
    judge(page.writes[cell], true, now);
  }
  if (now.writes && !now.isAtomic) {
    page.writes.resize(kPageSize >> page.cellBits);
    const bool isFirst = now.access.space == Space::Local && !order_.isOfThisGroup(page.writes[cell]);
    page.writes[cell] = now.stamp;
    page.writes[cell].isFirstWrite = isFirst ? 1 : 0;
  } else {
    std::vector<Pair>& pairs = page.sharers[!now.isAtomic ? Reads : now.writes ? AtomicWrites : AtomicReads];
    pairs.resize(kPageSize >> page.cellBits);
    share(pairs[cell], now);
  }
}

void RaceFinder::share(Pair& pair, const Current& now) const {
  const auto rival = [&](Stamp earlier) { return order_.rivalOf(earlier, now.stamp.item, now.access.space); };
  // It takes the place of the nearer one.
  const Rival first = rival(pair[0]);
  pair[first == Rival::None || first < rival(pair[1]) ? 0 : 1] = now.stamp;
}

void RaceFinder::judge(Stamp earlier, bool earlierWrites, const Current& now) {
  // Even lanes that run in step leave open whose value one instruction stores.
  const bool isOneStore = earlier.site == now.stamp.site && !order_.haveMet(earlier, now.stamp.item);
  const bool isLane = order_.rivalOf(earlier, now.stamp.item, now.access.space) == Rival::Lane;
  Rule rule = isLane && !isOneStore ? Rule::ReliesOnLockStep : Rule::DataRace;
  if (now.isAtomic && kernel_.accesses[earlier.site].isAtomic) rule = Rule::NarrowAtomicScope;
  const auto sites = [&] { return std::tuple(rule, static_cast<uint32_t>(earlier.site), now.access.site); };
  if (reportedSites_.contains(sites())) return;
  const std::optional<bool> isOrdered = order_.wasHandedOver(earlier, now.stamp.item);
  if (isOrdered == true) return;
  reportedSites_.insert(sites());
  if (!isOrdered) rule = Rule::NotSimulated;
  const auto [first, second] =
      std::minmax(kernel_.accesses[earlier.site].source, kernel_.accesses[now.access.site].source);
  const Finding finding{rule, explain(rule, earlier, earlierWrites, now)};
  Finding& kept =
      found_.try_emplace({first, second, titleOfMemory(launch_, now.access)}, finding).first->second;
  if (infoOf(kept.rule).severity == Severity::Warning && rule == Rule::DataRace) kept = finding;
}

std::string RaceFinder::explain(Rule rule, Stamp earlier, bool earlierWrites, const Current& now) const {
  const auto idOf = [&](Stamp access) {
    return launch_.globalId(unflatten(order_.groupOf(access), launch_.groups), access.item);
  };
  const auto verb = [&](Stamp access, bool writes) {
    return fmt::format("{}{}", kernel_.accesses[access.site].isAtomic ? "atomically " : "",
                       writes ? "wrote" : "read");
  };
  const Rival rival = order_.rivalOf(earlier, now.stamp.item, now.access.space);
  std::string why = "No barrier lies between them.";
  if (rule == Rule::NotSimulated) {
    why = "The launch has too many atomics for zesim to tell whether they order the two.";
  } else if (rule == Rule::ReliesOnLockStep) {
    why = "They are lanes of one sub-group, which nothing but lock-step orders. Put a barrier between them.";
  } else if (rule == Rule::NarrowAtomicScope) {
    why = rival == Rival::Group
              ? "They are in different groups, so both atomics need the device's scope."
              : "They are in different sub-groups, so both atomics need at least a group's scope.";
  } else if (rival == Rival::Group) {
    why =
        "They are in different groups, which only a release and an acquire of the device's scope can order.";
  } else if (rival == Rival::SubGroup && order_.haveMet(earlier, now.stamp.item)) {
    why = fmt::format("The barrier between them does not fence {} memory.",
                      now.access.space == Space::Local ? "local" : "global");
  }
  if (rule == Rule::DataRace && earlier.isFirstWrite != 0 && (!now.writes || now.isAtomic))
    why += " That write was the first, so this may read uninitialised memory.";
  const std::string& source = kernel_.accesses[earlier.site].source;
  return fmt::format("{}{}: {} {}, which work-item ({}) {}{}. {}", titleOfItem(kernel_, idOf(now.stamp)),
                     at(kernel_.accesses[now.access.site].source), verb(now.stamp, now.writes),
                     titleOfByte(launch_, now.access, now.address), fmt::join(idOf(earlier), ", "),
                     verb(earlier, earlierWrites), madeAt(source), why);
}

std::vector<Finding> RaceFinder::findings() const {
  std::vector<Finding> all;
  all.reserve(found_.size());
  for (const auto& [key, finding] : found_) all.push_back(finding);
  return all;
}

}  // namespace zesim::sim::jit

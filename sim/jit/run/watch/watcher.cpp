#include "sim/jit/run/watch/watcher.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/core/text/kernel_names.h"
#include "sim/jit/run/violations.h"

namespace zesim::sim::jit {
namespace {

constexpr uint8_t kAllBits = 0xff;

}  // namespace

Watcher::Watcher(const Launch& launch, const FindAllocation& find)
    : launch_(launch),
      kernel_(launch.description()),
      order_(launch),
      races_(launch, order_),
      memory_(launch, find) {
  const std::string name = readableKernelName(kernel_.name);
  for (const std::string& title : kernel_.unwritten)
    provenances_.push_back(provenanceFor(fmt::format("{} of kernel '{}'", title, name)));
}

uint64_t Watcher::groupNumber() const {
  return state_->group[0] + launch_.groups[0] * (state_->group[1] + launch_.groups[1] * state_->group[2]);
}

void Watcher::startGroup(GroupState& state) {
  state_ = &state;
  state.provenances = provenances_.data();
  // The group before may have been stopped between a copy's two sides.
  sideCount_ = 0;
  isSkipped_ = false;
  order_.startGroup(groupNumber());
  if (!kernel_.checks.uninitialised) return;
  scratch_.assign(state.localBytes, kAllBits);
  memory_.write({.address = state.localStart, .bytes = state.localBytes, .space = Space::Local}, scratch_, 0);
}

void Watcher::resumeGroup(GroupState& state) {
  state_ = &state;
  order_.resumeGroup(groupNumber());
}

void Watcher::meet(uint64_t site, std::span<ItemState> items, size_t first) {
  if (kernel_.checks.races) order_.meet(site, items, first);
  if (kernel_.checks.uninitialised) exchangeUnwritten(site, items);
}

void Watcher::expect(SeenAccess access, bool happens) {
  if (access.address - state_->localStart < state_->localBytes) access.space = Space::Local;
  sides_[sideCount_++] = access;
  isSkipped_ |= !happens;
  if (!happens || !kernel_.checks.races || access.space == Space::Private ||
      !kernel_.accesses[access.site].writes)
    return;
  const auto* bytes = std::bit_cast<const std::byte*>(access.address);
  overwritten_.assign(bytes, bytes + access.bytes);
}

Provenance Watcher::accessed(Effect effect, Provenance provenance) {
  const std::span sides(sides_.data(), std::exchange(sideCount_, 0));
  if (std::exchange(isSkipped_, false)) {
    state_->unwritten.fill(0);
    return 0;
  }
  for (const SeenAccess& side : sides) {
    if (kernel_.checks.races && side.space != Space::Private) findRaces(side, effect);
  }
  return kernel_.checks.uninitialised ? followUnwritten(sides, effect, provenance) : 0;
}

void Watcher::findRaces(const SeenAccess& access, Effect effect) {
  const Access& site = kernel_.accesses[access.site];
  const bool writes = site.writes && effect != Effect::None;
  if (!site.isAtomic) return races_.see(access, state_->item, writes, writes ? overwritten_.data() : nullptr);
  const Ordering ordering{state_->scope, state_->semantics};
  order_.acquire(state_->item, access, ordering);
  races_.seeAtomic(access, state_->item, writes, ordering);
  if (writes) order_.release(state_->item, access, ordering);
}

Provenance Watcher::followUnwritten(std::span<const SeenAccess> sides, Effect effect, Provenance stored) {
  const SeenAccess& access = sides.back();
  const Access& site = kernel_.accesses[access.site];
  if (site.isBulk) {
    scratch_.assign(access.bytes, state_->unwritten[0]);
    store(access, scratch_, sides.size() == 2 ? memory_.read(sides[0], scratch_) : stored);
    return 0;
  }
  const std::span value(state_->unwritten.data(), access.bytes);
  if (!site.writes) return memory_.read(access, value);
  if (!site.isAtomic) return store(access, value, stored), 0;
  scratch_.assign(value.begin(), value.end());
  const Provenance loaded = memory_.read(access, value);
  if (effect == Effect::Combines && std::max(loaded, stored) != 0) {
    std::ranges::fill(scratch_, kAllBits);
    stored = std::max(loaded, stored) | kComputed;
  }
  if (effect != Effect::None) store(access, scratch_, stored);
  return loaded;
}

void Watcher::store(const SeenAccess& access, std::span<const uint8_t> unwritten, Provenance provenance) {
  if (memory_.write(access, unwritten, provenance) && !unwrittenUses_.contains(provenance & ~kComputed)) {
    reportUnwritten(kernel_.accesses[access.site].source,
                    fmt::format("the value that it stored for the host, in {},",
                                titleOfByte(launch_, access, access.address)),
                    provenance);
  }
}

void Watcher::decided(uint32_t decision, Provenance provenance) {
  reportUnwritten(kernel_.decisions[decision].source, kernel_.decisions[decision].what, provenance);
}

void Watcher::reportUnwritten(const std::string& source, const std::string& what, Provenance provenance) {
  const auto [use, isNew] =
      unwrittenUses_.try_emplace(provenance & ~kComputed, Finding{Rule::UninitialisedRead});
  if (!isNew) return;
  use->second.message = fmt::format("{}{}: {} depends on what nothing has written: {}.",
                                    titleOfItem(kernel_, launch_.globalId(state_->group, state_->item)),
                                    at(source), what, textOf(provenance));
}

void Watcher::exchangeUnwritten(uint64_t site, std::span<ItemState> items) {
  using enum Collective::Kind;
  const Collective& collective = kernel_.collectives[site];
  if (!collective.exchangesValues()) return;
  const auto isThere = [&](size_t i) { return i < items.size() && items[i].collective == site; };
  const auto isClean = [&](const ItemState& item) {
    return item.collective != site ||
           (item.provenance == 0 && (collective.kind != Shuffle || isThere(item.operand)));
  };
  if (std::ranges::all_of(items, isClean)) return;
  const std::vector<ItemState> given(items.begin(), items.end());
  const size_t cluster = collective.cluster == 0 ? items.size() : collective.cluster;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!isThere(i)) continue;
    ItemState& item = items[i];
    const size_t from = collective.kind == First
                            ? std::ranges::find(given, site, &ItemState::collective) - given.begin()
                            : item.operand;
    if ((collective.kind == First || collective.kind == Shuffle) && isThere(from)) {
      item.unwritten = given[from].unwritten;
      item.provenance = given[from].provenance;
    } else if (collective.kind == Shuffle && from < std::max<size_t>(items.size(), kernel_.subGroupSize)) {
      item.unwritten = UINT64_MAX;
      item.provenance =
          kComputed | provenanceFor(fmt::format("a lane that takes no part in the shuffle of kernel '{}'{}",
                                                readableKernelName(kernel_.name), madeAt(collective.source)));
    } else if (collective.kind != Shuffle) {
      const size_t first = i / cluster * cluster;
      const size_t end =
          collective.kind == Reduce ? first + cluster : i + (collective.kind == InclusiveScan ? 1 : 0);
      Provenance worst = 0;
      for (size_t other = first; other < end; ++other)
        worst = std::max(worst, isThere(other) ? given[other].provenance : 0);
      item.unwritten = worst != 0 ? UINT64_MAX : 0;
      item.provenance = worst != 0 ? worst | kComputed : 0;
    }
  }
}

std::vector<Finding> Watcher::findings() const {
  std::vector<Finding> all;
  all.reserve(unwrittenUses_.size());
  for (const auto& [provenance, finding] : unwrittenUses_) all.push_back(finding);
  std::ranges::sort(all, {}, &Finding::message);
  std::ranges::copy(races_.findings(), std::back_inserter(all));
  return all;
}

}  // namespace zesim::sim::jit

#include "sim/jit/run/watch/item_order.h"

#include <cstring>
#include <spirv/unified1/spirv.hpp>
#include <utility>

namespace zesim::sim::jit {
namespace {

constexpr uint64_t kBothWays =
    uint64_t{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsSequentiallyConsistentMask;

constexpr uint64_t kGlobalMemory = spv::MemorySemanticsCrossWorkgroupMemoryMask;
constexpr uint64_t kAnyMemory = kGlobalMemory | spv::MemorySemanticsWorkgroupMemoryMask |
                                spv::MemorySemanticsSubgroupMemoryMask | spv::MemorySemanticsImageMemoryMask;

bool acquires(Ordering ordering) {
  return (ordering.semantics & (kBothWays | spv::MemorySemanticsAcquireMask)) != 0;
}
bool releases(Ordering ordering) {
  return (ordering.semantics & (kBothWays | spv::MemorySemanticsReleaseMask)) != 0;
}
bool isWide(Ordering ordering) { return ordering.scope <= spv::ScopeDevice; }
// Groups share no memory but the global.
bool isWideFence(Ordering ordering) { return isWide(ordering) && (ordering.semantics & kGlobalMemory) != 0; }

}  // namespace

// The translator gives OpenCL 1.2's atomics a group's scope, though they hold on the whole device. Only
// SYCL's surely mean their scope, and only they name the memory of a sub-group.
ItemOrder::Rival ItemOrder::reachOf(Ordering atomic) {
  if (isWide(atomic) || (atomic.semantics & spv::MemorySemanticsSubgroupMemoryMask) == 0) return Rival::Group;
  return atomic.scope == spv::ScopeWorkgroup ? Rival::SubGroup : Rival::Lane;
}

ItemOrder::ItemOrder(const Launch& launch)
    : kernel_(launch.description()),
      lanes_(kernel_.subGroupSize),
      itemsPerGroup_(launch.itemsPerGroup()),
      isCooperative_(launch.isCooperative),
      groups_(isCooperative_ ? launch.groupCount() : 1) {}

void ItemOrder::startGroup(uint64_t group) {
  resumeGroup(group);
  group_->whole = {};
  group_->subGroups.assign((itemsPerGroup_ - 1) / lanes_ + 1, {});
  if (!handovers_.empty() || group_->items.empty()) group_->items.assign(itemsPerGroup_, {});
}

void ItemOrder::resumeGroup(uint64_t group) {
  if (turns_.empty() || turns_.back().group != group) turns_.push_back({++now_, group});
  group_ = &groups_[isCooperative_ ? group : 0];
}

uint64_t ItemOrder::groupOf(Stamp access) const {
  return std::prev(std::ranges::upper_bound(turns_, uint64_t{access.time}, {}, &Turn::time))->group;
}

void ItemOrder::meet(uint64_t site, std::span<const ItemState> items, size_t first) {
  const Collective& collective = kernel_.collectives[site];
  if (collective.kind == Collective::Kind::Poll) return;
  // SYCL's group functions order all memory. A barrier says which it does.
  const ItemState& any = *std::ranges::find(items, site, &ItemState::collective);
  const Ordering ordering = collective.kind == Collective::Kind::Barrier
                                ? Ordering{any.operand, any.value}
                                : Ordering{spv::ScopeWorkgroup, UINT64_MAX};
  const auto fenceAll = [&](uint64_t semantics) {
    if (!isWideFence(ordering)) return;
    for (size_t i = 0; i < items.size(); ++i) fence(first + i, {ordering.scope, semantics | kGlobalMemory});
  };
  fenceAll(spv::MemorySemanticsAcquireMask);
  const auto note = [&, now = ++now_](Meetings& meetings) {
    meetings.met = now;
    if ((ordering.semantics & kGlobalMemory) != 0) meetings.fenced[static_cast<size_t>(Space::Global)] = now;
    if ((ordering.semantics & spv::MemorySemanticsWorkgroupMemoryMask) != 0)
      meetings.fenced[static_cast<size_t>(Space::Local)] = now;
  };
  if (collective.wholeGroup) note(group_->whole);
  for (size_t item = first; item < first + items.size(); item += lanes_)
    note(group_->subGroups[item / lanes_]);
  if (!handovers_.empty()) shareKnowledge(std::span(group_->items).subspan(first, items.size()));
  fenceAll(spv::MemorySemanticsReleaseMask);
}

// Whatever the barrier fences, since SYCL's reductions pass on what one item has acquired by a local one.
void ItemOrder::shareKnowledge(std::span<Knowledge> items) {
  Knowledge all;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0 && std::memcmp(&items[i], &items[i - 1], sizeof all) == 0) continue;
    all.known = handovers_.join(all.known, items[i].known);
    join(all.fenced, items[i].fenced);
    join(all.seen, items[i].seen);
  }
  std::ranges::fill(items, all);
}

void ItemOrder::join(Scoped& into, const Scoped& other) {
  const bool areAlike = into.narrow == into.wide && other.narrow == other.wide;
  into.narrow = handovers_.join(into.narrow, other.narrow);
  into.wide = areAlike ? into.narrow : handovers_.join(into.wide, other.wide);
}

Handovers::Pasts ItemOrder::pastsOf(uint64_t group, uint64_t item, const Triple& times) const {
  const Party first = group * kLargestGroup * times.size();
  return {{{first + item, times[0]},
           {first + kLargestGroup + item / lanes_, times[1]},
           {first + 2 * kLargestGroup, times[2]}}};
}

Handovers::Node ItemOrder::releaseNow(uint64_t item) {
  return handovers_.release(
      pastsOf(turns_.back().group, item, {++now_, group_->subGroups[item / lanes_].met, group_->whole.met}),
      group_->items[item].known);
}

void ItemOrder::fence(uint64_t item, Ordering ordering) {
  // C++'s own fence names no memory, and holds for all.
  if ((ordering.semantics & kAnyMemory) == 0) ordering.semantics |= kGlobalMemory;
  Knowledge& own = group_->items[item];
  if (acquires(ordering)) own.known = handovers_.join(own.known, own.seen.narrow);
  if (acquires(ordering) && isWideFence(ordering)) own.known = handovers_.join(own.known, own.seen.wide);
  if (releases(ordering)) own.fenced.narrow = releaseNow(item);
  if (releases(ordering) && isWideFence(ordering)) own.fenced.wide = own.fenced.narrow;
}

void ItemOrder::acquire(uint64_t item, const SeenAccess& atomic, Ordering ordering) {
  const auto found = locations_.find(atomic.address);
  if (found == locations_.end()) return;
  const auto& [released, group] = found->second;
  const Scoped read{group == turns_.back().group ? released.narrow : 0, released.wide};
  Knowledge& own = group_->items[item];
  join(own.seen, read);
  if (acquires(ordering)) own.known = handovers_.join(own.known, read.narrow);
  if (acquires(ordering) && isWide(ordering)) own.known = handovers_.join(own.known, read.wide);
}

// After a fence the atomic's own scope does not count, since OpenCL 1.2's atomics are all given a group's.
void ItemOrder::release(uint64_t item, const SeenAccess& atomic, Ordering ordering) {
  Scoped given = group_->items[item].fenced;
  if (releases(ordering)) given.narrow = releaseNow(item);
  if (releases(ordering) && isWide(ordering)) given.wide = given.narrow;
  if (atomic.space == Space::Local) given.wide = 0;
  if (given.narrow == 0) return;
  Location& location = locations_[atomic.address];
  if (std::exchange(location.group, turns_.back().group) != turns_.back().group) location.released.narrow = 0;
  join(location.released, given);
}

std::optional<bool> ItemOrder::wasHandedOver(Stamp earlier, uint64_t item) {
  const Node known = group_->items[item].known;
  if (known == 0) return false;
  return handovers_.covers(
      known, pastsOf(groupOf(earlier), earlier.item, {earlier.time, earlier.time, earlier.time}));
}

}  // namespace zesim::sim::jit

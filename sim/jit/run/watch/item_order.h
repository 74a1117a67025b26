#pragma once

#include "sim/jit/run/watch/handovers.h"
#include "sim/jit/run/watch/seen_access.h"

namespace zesim::sim::jit {

// An access in one word. The time tells its group. All zeros is none.
struct Stamp {
  uint64_t site : kWatchedSiteBits;
  uint64_t item : 10;
  uint64_t isFirstWrite : 1;  // of its group, to that local memory
  uint64_t time : 53 - kWatchedSiteBits;
};

// The scope and semantics of an atomic, a fence or a barrier, as SPIR-V has them.
struct Ordering {
  uint64_t scope;
  uint64_t semantics;
};

// What happens before what, among the work-items of a launch that runs on one thread.
class ItemOrder {
 public:
  explicit ItemOrder(const Launch& launch);

  void startGroup(uint64_t group);
  void resumeGroup(uint64_t group);
  // `items` start at the group's item `first`. Those that wait at `site` go on together.
  void meet(uint64_t site, std::span<const ItemState> items, size_t first);
  void passGridBarrier() { allOrdered_ = ++now_; }
  void fence(uint64_t item, Ordering ordering);
  // The two halves of an atomic. The second is only for one that writes.
  void acquire(uint64_t item, const SeenAccess& atomic, Ordering ordering);
  void release(uint64_t item, const SeenAccess& atomic, Ordering ordering);

  [[nodiscard]] Stamp stamp(uint32_t site, uint64_t item) const { return {site, item, 0, now_}; }
  [[nodiscard]] uint64_t groupOf(Stamp access) const;
  [[nodiscard]] bool isOfThisGroup(Stamp access) const {
    return access.time >= turns_.back().time ||
           (isCooperative_ && access.time != 0 && groupOf(access) == turns_.back().group);
  }

  // Who made an earlier access, unless barriers or the program's own order put it before `item`'s next one.
  enum class Rival { None, Lane, SubGroup, Group };
  [[nodiscard]] Rival rivalOf(Stamp earlier, uint64_t item, Space space) const {
    if (earlier.time < allOrdered_) return Rival::None;
    if (!isOfThisGroup(earlier)) return space == Space::Local ? Rival::None : Rival::Group;
    const auto fenced = static_cast<size_t>(space);
    if (earlier.item == item || earlier.time < group_->whole.fenced[fenced]) return Rival::None;
    if ((earlier.item ^ item) >= lanes_) return Rival::SubGroup;
    return earlier.time < group_->subGroups[item / lanes_].fenced[fenced] ? Rival::None : Rival::Lane;
  }
  // The furthest rival towards which an atomic is atomic.
  static Rival reachOf(Ordering atomic);
  // Whether atomics order them. Gives nothing if that cannot be told.
  std::optional<bool> wasHandedOver(Stamp earlier, uint64_t item);
  // For an access of this group: whether `item` has since met the other, whatever they fenced.
  [[nodiscard]] bool haveMet(Stamp earlier, uint64_t item) const {
    return earlier.time <
           ((earlier.item ^ item) < lanes_ ? group_->subGroups[item / lanes_] : group_->whole).met;
  }

 private:
  using Node = Handovers::Node;
  // When some work-items last met, and last did so with a fence of each Space that they share.
  struct Meetings {
    uint64_t met = 0;
    std::array<uint64_t, 2> fenced{};
  };
  // What holds within a group, and what holds on the whole device.
  struct Scoped {
    Node narrow = 0;
    Node wide = 0;
  };
  struct Knowledge {
    Node known = 0;
    Scoped fenced;  // which its next atomic writes will release
    Scoped seen;    // by its atomic reads, which its next fence will acquire
  };
  struct Group {
    Meetings whole;
    std::vector<Meetings> subGroups;
    std::vector<Knowledge> items;
  };
  // The releases that an atomic's readers acquire.
  struct Location {
    Scoped released;
    uint64_t group = 0;  // for which the narrow ones are
  };
  struct Turn {
    uint64_t time;
    uint64_t group;
  };

  [[nodiscard]] Handovers::Pasts pastsOf(uint64_t group, uint64_t item, const Triple& times) const;
  Node releaseNow(uint64_t item);
  void join(Scoped& into, const Scoped& other);
  void shareKnowledge(std::span<Knowledge> items);

  const KernelDescription& kernel_;
  uint64_t lanes_;
  uint64_t itemsPerGroup_;
  bool isCooperative_;
  uint64_t now_ = 1;
  uint64_t allOrdered_ = 1;
  std::vector<Turn> turns_;
  std::vector<Group> groups_;  // that are under way
  Group* group_ = nullptr;
  Handovers handovers_;
  std::unordered_map<uint64_t, Location> locations_;
};

}  // namespace zesim::sim::jit

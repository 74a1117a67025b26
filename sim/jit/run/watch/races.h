#pragma once

#include <set>

#include "sim/core/findings/journal.h"
#include "sim/jit/run/watch/item_order.h"

namespace zesim::sim::jit {

// Remembers for each byte who last wrote it and who has read it, and holds each access against those.
class RaceFinder {
 public:
  RaceFinder(const Launch& launch, ItemOrder& order)
      : launch_(launch),
        kernel_(launch.description()),
        order_(order),
        reaches_(kernel_.accesses.size(), ItemOrder::Rival::None) {}

  // `overwritten` is what was there before a write that is not atomic.
  void see(const SeenAccess& access, uint64_t item, bool writes, const std::byte* overwritten);
  void seeAtomic(const SeenAccess& access, uint64_t item, bool writes, Ordering ordering);
  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  // Any number of work-items may make these at once.
  enum Sharing : uint8_t { Reads, AtomicReads, AtomicWrites, kSharings };
  // Two of those, as far apart as any: a later access that is ordered after both is so after all.
  using Pair = std::array<Stamp, 2>;
  // Its cells are as large as its accesses allow. A list is empty until it is needed.
  struct Page {
    unsigned cellBits = 6;
    std::vector<Stamp> writes;
    std::array<std::vector<Pair>, kSharings> sharers;

    void refine(unsigned bits);
  };
  struct Current {
    const SeenAccess& access;
    Stamp stamp;
    bool writes;
    bool isAtomic;
    uint64_t address;  // of the cell
  };

  Page& pageOf(uint64_t address);
  void seeCell(Page& page, const Current& now, const std::byte* overwritten);
  void share(Pair& pair, const Current& now) const;
  void judge(Stamp earlier, bool earlierWrites, const Current& now);
  [[nodiscard]] std::string explain(Rule rule, Stamp earlier, bool earlierWrites, const Current& now) const;

  const Launch& launch_;
  const KernelDescription& kernel_;
  ItemOrder& order_;
  std::unordered_map<uint64_t, Page> pages_;
  // By site, the furthest that an atomic has held, since SYCL can choose a scope at run time.
  std::vector<ItemOrder::Rival> reaches_;
  bool hasNarrowAtomics_ = false;
  std::array<std::pair<uint64_t, Page*>, 256> recent_{};
  std::set<std::tuple<Rule, uint32_t, uint32_t>> reportedSites_;
  // By the two lines and the memory.
  std::map<std::array<std::string, 3>, Finding> found_;
};

}  // namespace zesim::sim::jit

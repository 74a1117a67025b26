#pragma once

#include "sim/jit/run/watch/races.h"
#include "sim/jit/run/watch/unwritten_memory.h"

namespace zesim::sim::jit {

// Sees all that the work-items of a launch do, for `--check races` and `--check uninitialised`.
class Watcher {
 public:
  Watcher(const Launch& launch, const FindAllocation& find);

  // Both make it the running group.
  void startGroup(GroupState& state);
  void resumeGroup(GroupState& state);
  // Before the collective is resolved. `items` start at the group's item `first`.
  void meet(uint64_t site, std::span<ItemState> items, size_t first);
  void passGridBarrier() { order_.passGridBarrier(); }

  // What compiled code calls. machine.h describes each. `access` says Global for local memory too.
  void expect(SeenAccess access, bool happens);
  Provenance accessed(Effect effect, Provenance provenance);
  void fence(Ordering ordering) { order_.fence(state_->item, ordering); }
  void decided(uint32_t decision, Provenance provenance);

  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  [[nodiscard]] uint64_t groupNumber() const;
  void findRaces(const SeenAccess& access, Effect effect);
  Provenance followUnwritten(std::span<const SeenAccess> sides, Effect effect, Provenance stored);
  void store(const SeenAccess& access, std::span<const uint8_t> unwritten, Provenance provenance);
  void exchangeUnwritten(uint64_t site, std::span<ItemState> items);
  void reportUnwritten(const std::string& source, const std::string& what, Provenance provenance);

  const Launch& launch_;
  const KernelDescription& kernel_;
  GroupState* state_ = nullptr;
  ItemOrder order_;
  RaceFinder races_;
  UnwrittenMemory memory_;
  std::vector<Provenance> provenances_;
  // Of the instruction that is under way.
  std::array<SeenAccess, 2> sides_{};
  size_t sideCount_ = 0;
  bool isSkipped_ = false;
  std::vector<std::byte> overwritten_;
  std::vector<uint8_t> scratch_;
  // One finding for each provenance, at its first use.
  std::map<Provenance, Finding> unwrittenUses_;
};

}  // namespace zesim::sim::jit

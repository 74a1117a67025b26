#pragma once

#include "sim/jit/run/violations.h"

namespace zesim::sim::jit {

// What compiled code checks an argument's accesses against, without calling the host.
Region regionOf(const Argument& argument);

inline bool isInside(const Region& region, uint64_t address, uint64_t bytes) {
  return Extent{region.start, region.span}.holds(address, bytes) &&
         (region.pitch == 0 || (address - region.start) % region.pitch + bytes <= region.row);
}

// Looks again at an access that failed those checks, or whose origin is lost.
class Judge {
 public:
  Judge(const Launch& launch, const FindAllocation& findAllocation, Extent local)
      : launch_(launch), findAllocation_(findAllocation), local_(local) {}

  // Sets the rule, and returns true, if it breaks one. May settle on another origin.
  bool condemns(Violation& access, bool isInsideItsRegion);
  // Whether one that it has condemned is a read ahead, so near its memory that a device would not fault.
  [[nodiscard]] bool mayBeHarmless(const Violation& access) const;

 private:
  [[nodiscard]] bool writesConstant(const Violation& access) const;
  // Whether it is an argument that points into no allocation, as one for an array counted from 1 may.
  [[nodiscard]] bool isStray(uint32_t origin) const;
  bool stillHasItsMemory(const Argument& embedded);
  bool condemnsLost(Violation& access);
  bool isInAllocation(Violation& access, Extent& allocation);

  const Launch& launch_;
  const FindAllocation& findAllocation_;
  Extent local_;
  std::array<Extent, 4> recent_{};
  size_t nextRecent_ = 0;
};

}  // namespace zesim::sim::jit

#pragma once

#include "sim/jit/run/watch/seen_access.h"

namespace zesim::sim::jit {

// Which bits are unwritten, in all the memory that a launch reaches. What the host can write counts as
// written.
class UnwrittenMemory {
 public:
  UnwrittenMemory(const Launch& launch, const FindAllocation& find) : launch_(launch), find_(find) {}

  // Gives 0 if all is written.
  Provenance read(const SeenAccess& access, std::span<uint8_t> unwritten);
  // Returns whether that gives the host a value that was computed from unwritten bits.
  bool write(const SeenAccess& access, std::span<const uint8_t> unwritten, Provenance provenance);

 private:
  struct Stretch {
    Extent extent;
    WrittenBits* bits = nullptr;
    bool isSeenByHost = false;
  };
  const Stretch& stretchAt(uint64_t address, Space space);
  // Calls `visit` with each stretch that the access meets, and the offset and size of its part there.
  template <typename Visit>
  void forEachPart(const SeenAccess& access, Visit visit);

  const Launch& launch_;
  const FindAllocation& find_;
  std::map<uint64_t, WrittenBits> own_;             // local and private memory
  std::array<std::array<Stretch, 8>, 2> recent_{};  // of global memory, and of that
  size_t nextRecent_ = 0;
  std::map<std::pair<uint32_t, uint32_t>, Provenance> provenances_;  // by site and origin
};

}  // namespace zesim::sim::jit

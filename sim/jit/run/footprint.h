#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "sim/core/system/pages.h"
#include "sim/core/tensor/snapshot.h"
#include "sim/jit/common/description.h"

namespace zesim::sim::jit {

// Exactly which bytes of global memory a launch touches, and how.
class Footprint {
  // One for each byte of a page.
  using Bits = std::array<uint64_t, kPageSize / 64>;

 public:
  enum class Keeps {
    Overwritten,  // the pages that it writes, as they were before
    Elements,     // the types that it writes
  };
  explicit Footprint(Keeps keeps) : keeps_(keeps) {}

  // What one thread has seen.
  class Marks {
   public:
    explicit Marks(Footprint& footprint) : footprint_(footprint) {}

    // `origin` is at most kFirstVariable.
    void mark(uint32_t origin, const Access& access, uint64_t address, uint64_t bytes) {
      const Element element =
          access.writes && footprint_.keeps_ == Keeps::Elements ? access.element : Element::Bytes;
      const uint64_t kind = uint64_t{origin} << 5U | static_cast<uint64_t>(element) << 2U |
                            (access.isAtomic ? 2U : 0U) | (access.writes ? 1U : 0U);
      while (bytes > 0) {
        const uint64_t count = std::min(bytes, 64 - address % 64);
        bitsOf(kind << kKindShift |
               address / kPageSize % (uint64_t{1} << kKindShift))[address % kPageSize / 64] |=
            UINT64_MAX >> (64 - count) << address % 64;
        address += count;
        bytes -= count;
      }
    }
    void handIn();

   private:
    Bits& bitsOf(uint64_t key) {
      auto& [recentKey, bits] = recent_[key * kSpread >> (64 - kRecentBits)];
      if (recentKey != key) bits = &findBits(recentKey = key);
      return *bits;
    }
    Bits& findBits(uint64_t key);

    static constexpr uint64_t kSpread = 0x9e37'79b9'7f4a'7c15;
    static constexpr unsigned kRecentBits = 8;
    Footprint& footprint_;
    std::unordered_map<uint64_t, Bits> pages_;
    std::array<std::pair<uint64_t, Bits*>, 1U << kRecentBits> recent_{};
  };

  struct Part {
    uint32_t origin;
    Element element;
    bool isAtomic;
    bool writes;
    ByteSet bytes;
  };
  [[nodiscard]] std::vector<Part> parts() const;
  Snapshot takeOverwritten() { return std::move(overwritten_); }

 private:
  // A key is the kind of access above the number of a page. An address's top bits are all alike, so some can
  // go.
  static constexpr unsigned kKindShift = 48;
  static uint64_t pageOf(uint64_t key) {
    return static_cast<int64_t>(key << (64 - kKindShift)) / (int64_t{1} << (64 - kKindShift)) * kPageSize;
  }

  Keeps keeps_;
  std::mutex mutex_;
  std::map<uint64_t, Bits> pages_;
  Snapshot overwritten_;
};

}  // namespace zesim::sim::jit

#pragma once

#include <map>

#include "sim/core/system/pages.h"
#include "sim/driver/objects/context.h"
#include "sim/jit/run/launch.h"

namespace zesim::sim {

// A copy of a real driver's memory. Which bytes a kernel needs is known only as it runs, so each piece is
// fetched when it is first used. The device must be at rest meanwhile.
class ShadowMemory {
 public:
  explicit ShadowMemory(const Context& context) : context_(context) {}

  // The range lies in one allocation, or in ordinary memory. A window on the latter holds only until the next
  // call for other bytes. Throws a Refusal if the driver does not give them.
  jit::Window window(ByteRange range, bool writes);
  // Of allocations, one after another.
  std::vector<std::byte> gather(const ByteSet& bytes);
  // Says whether bytes hold now what they did at the previous call.
  std::function<bool(ByteRange)> takeChanges();
  // The pieces around all that was written.
  [[nodiscard]] ByteSet writtenPieces() const { return ByteSet(writtenPieces_); }

 private:
  static constexpr size_t kPiece = 65'536;
  // An allocation, or a stretch of ordinary memory.
  struct Part {
    explicit Part(std::shared_ptr<Allocation> original);

    std::shared_ptr<Allocation> allocation;
    ByteRange range;
    std::shared_ptr<std::byte> pages;
    std::vector<bool> hasPiece;
    // It is aligned as the original.
    [[nodiscard]] std::byte* at(uintptr_t address) const {
      return pages.get() + range.begin % kPageSize + (address - range.begin);
    }
  };
  Part& partAt(ByteRange range);
  Part& addOrdinary(ByteRange range);
  // Returns the pieces that the range meets.
  ByteRange fetch(Part& part, ByteRange range) const;

  const Context& context_;
  std::mutex mutex_;
  std::map<uintptr_t, Part> parts_;  // by their ends
  std::map<uintptr_t, std::vector<std::byte>> piecesBeforeWrites_;
  std::vector<ByteRange> writtenPieces_;
};

}  // namespace zesim::sim

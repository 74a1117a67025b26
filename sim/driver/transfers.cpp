#include "sim/driver/transfers.h"

#include <cstring>

#include "sim/core/findings.h"
#include "sim/driver/driver.h"

namespace zesim::sim {
namespace {

struct Range {
  std::string_view role;
  const void* start;
  size_t size;
  std::shared_ptr<Allocation> allocation;

  [[nodiscard]] bool fits() const { return size <= room(); }
  [[nodiscard]] size_t room() const {
    return allocation->size - std::min(allocation->offsetOf(start), allocation->size);
  }
};

Range findRange(const Context& context, std::string_view role, const void* start, size_t size,
                ze_result_t ifUnknown) {
  Range range{role, start, size, context.find(start)};
  refuseUnless(range.allocation != nullptr, ifUnknown,
               "The {} is not memory that this context allocated or imported.", role);
  return range;
}

Command makeTransfer(const std::vector<Range>& ranges, std::function<void()> run) {
  Work work{.run = std::move(run)};
  for (const Range& range : ranges) work.memory.push_back(range.allocation);
  if (std::ranges::all_of(ranges, &Range::fits)) return std::make_shared<Work>(std::move(work));
  work.check = [ranges, call = currentCall] {
    for (const Range& range : ranges) {
      if (range.fits()) continue;
      report(Rule::CopyOutsideAllocation,
             "{}: The {} takes {} bytes from offset {} of a {}-byte allocation, where at most {} fit. {}",
             call, range.role, range.size, range.allocation->offsetOf(range.start), range.allocation->size,
             range.room(), kJobNotRun);
    }
    return false;
  };
  return std::make_shared<Work>(std::move(work));
}

}  // namespace

Command makeCopy(const Context& context, void* destination, const void* source, size_t size,
                 size_t destinationOffset, size_t sourceOffset) {
  const auto findRow = [&](std::string_view role, const void* base, size_t offset) {
    Range range = findRange(context, role, static_cast<const std::byte*>(base) + offset, size,
                            ZE_RESULT_ERROR_UNINITIALIZED);
    if (auto meant = context.find(base)) range.allocation = std::move(meant);
    return range;
  };
  return makeTransfer({findRow("destination of a copy", destination, destinationOffset),
                       findRow("source of a copy", source, sourceOffset)},
                      [=] {
                        std::memmove(static_cast<std::byte*>(destination) + destinationOffset,
                                     static_cast<const std::byte*>(source) + sourceOffset, size);
                      });
}

Command makeFill(const Context& context, void* destination, std::span<const std::byte> pattern, size_t size) {
  // Before Lunar Lake a fill is a copy, and is checked as little as one.
  const bool native = profile().device->isLunarLakeOrLater();
  const Range range =
      findRange(context, "destination of a fill", destination, size,
                native ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY : ZE_RESULT_ERROR_UNINITIALIZED);
  refuseUnless(!native || range.fits(), ZE_RESULT_ERROR_UNINITIALIZED,
               "The fill takes {} bytes, but its allocation has only {} from there.", size,
               range.allocation->bytesFrom(destination));
  return makeTransfer({range}, [=, bytes = std::vector(pattern.begin(), pattern.end())] {
    auto* out = static_cast<std::byte*>(destination);
    std::memcpy(out, bytes.data(), std::min(size, bytes.size()));
    for (size_t done = bytes.size(); done < size; done *= 2)
      std::memcpy(out + done, out, std::min(done, size - done));
  });
}

Command makeTimestamp(const Context& context, void* destination) {
  return makeTransfer({findRange(context, "destination of a timestamp", destination, sizeof(uint64_t),
                                 ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)},
                      [destination] {
                        const uint64_t ticks = deviceTicks(hostNanoseconds());
                        std::memcpy(destination, &ticks, sizeof ticks);
                      });
}

Command makeBarrier() { return std::make_shared<Work>(); }

}  // namespace zesim::sim

#include "sim/driver/transfers.h"

#include <cstring>

#include "sim/core/findings/findings.h"
#include "sim/driver/driver.h"

namespace zesim::sim {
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

Command makeCopy(const Range& to, const Range& from) {
  return makeTransfer({to, from}, [out = const_cast<void*>(to.start), in = from.start, size = to.size] {
    std::memmove(out, in, size);
  });
}

Command makeFill(const Range& range, std::span<const std::byte> pattern) {
  return makeTransfer({range}, [destination = const_cast<void*>(range.start), size = range.size,
                                bytes = std::vector(pattern.begin(), pattern.end())] {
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

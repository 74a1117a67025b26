#pragma once

#include <span>

#include "sim/driver/objects/context.h"

// Makes the commands that move bytes. Like Intel's drivers, these look only at where a transfer starts.
namespace zesim::sim {

// One side of a transfer.
struct Side {
  std::shared_ptr<Allocation> allocation;
  View bytes;
};

// `size` bytes from `start` on, however many that is.
View bytesAt(const void* start, size_t size);

// Refuses with `ifUnknown` unless they start in an allocation of the context. `what` starts the sentence.
Side findSide(const Context& context, std::string_view what, const View& bytes, ze_result_t ifUnknown);

SharedCommand makeCopy(Side to, Side from);
// Without sides if it moves nothing.
SharedCommand makeRegionCopy(const CopyRegion& regions, std::vector<Side> toAndFrom);
SharedCommand makeFill(Side to, std::span<const std::byte> pattern);
// With an event, those of the command that signalled it.
SharedCommand makeTimestamp(Side to, std::shared_ptr<EventSlot> event = nullptr);

}  // namespace zesim::sim

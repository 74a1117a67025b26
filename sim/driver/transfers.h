#pragma once

#include <span>

#include "sim/driver/command.h"

// The commands that move bytes. Like Intel's driver, they look only at where a transfer starts.
namespace zesim::sim {

// Rules L4 and L5.
// The offsets are those of one row of a region, which has to stay in the allocation that the region starts
// in.
Command makeCopy(const Context& context, void* destination, const void* source, size_t size,
                 size_t destinationOffset = 0, size_t sourceOffset = 0);
// Rule L7.
Command makeFill(const Context& context, void* destination, std::span<const std::byte> pattern, size_t size);
// Rule L9.
Command makeTimestamp(const Context& context, void* destination);
// Commands run in order anyway, so this does nothing.
Command makeBarrier();

}  // namespace zesim::sim

#pragma once

#include "sim/core/tensor/byte_set.h"
#include "sim/driver/objects/context.h"

namespace zesim::sim {

// Copies part of a real allocation. The host may be unable to read device memory, so for that the device
// makes the copy. Throws a Refusal if the driver does not.
void readRealMemory(const Context& context, const Allocation& allocation, ByteRange range, std::byte* to);

}  // namespace zesim::sim

#pragma once

#include "sim/commands/allocation.h"

// What `--check` does to device memory.
namespace zesim::sim {

// Marks a new allocation as unwritten, and closes it to the host.
void watchDeviceMemory(const std::shared_ptr<Allocation>& allocation);

// The simulator computes on the host, so all device memory is open for as long as a result lives.
[[nodiscard]] std::shared_ptr<const void> openDeviceMemory();

}  // namespace zesim::sim

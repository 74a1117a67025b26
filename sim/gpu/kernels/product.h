// What the simulated GPU's product means for its kernels.
#pragma once

#include "sim/core/settings/gpu_products.h"
#include "sim/driver/objects/driver.h"
#include "sim/jit/common/description.h"

namespace zesim::sim {

inline constexpr uint32_t kThreadsPerEngine = 8;

inline const GpuProduct& product() { return *machine().settings.gpu; }
uint64_t totalDeviceMemory();

// Why the product cannot have that kernel, or nothing.
std::string findLack(const jit::KernelOutline& kernel, bool withFp64 = true);

// How many groups can be on the device at once.
uint32_t mostCooperativeGroups(uint32_t subGroupSize, uint64_t itemsPerGroup, uint64_t localBytes);

}  // namespace zesim::sim

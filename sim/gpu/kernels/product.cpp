#include "sim/gpu/kernels/product.h"

#include "sim/core/system/pages.h"

namespace zesim::sim {

uint64_t totalDeviceMemory() {
  return product().memoryBytes != 0 ? product().memoryBytes : hostMemoryBytes();
}

std::string findLack(const jit::KernelOutline& kernel, bool withFp64) {
  const GpuProduct& gpu = product();
  if (withFp64 && kernel.usesFp64 && !gpu.hasFp64)
    return fmt::format("It computes with doubles, and the {} has no fp64.", gpu.title);
  if (!gpu.hasSubGroupSize(kernel.subGroupSize)) {
    return fmt::format("The sub-group size {} is required, but the device has {}16 and 32.",
                       kernel.subGroupSize, gpu.hasSubGroupSize(8) ? "8, " : "");
  }
  if (kernel.localBytes > gpu.localBytes)
    return fmt::format("It needs {} bytes of local memory, and the device has {}.", kernel.localBytes,
                       gpu.localBytes);
  if ((kernel.matrixLanes & ~gpu.matrixSubGroups) != 0)
    return fmt::format("It multiplies matrices in sub-groups of {}, and the {} does so in those of {}.",
                       kernel.matrixLanes, gpu.title, gpu.matrixSubGroups);
  return kernel.usesBlocks2d && !gpu.hasBlocks2d
             ? fmt::format("It uses 2-D block accesses, which the {} lacks.", gpu.title)
             : "";
}

uint32_t mostCooperativeGroups(uint32_t subGroupSize, uint64_t itemsPerGroup, uint64_t localBytes) {
  const GpuProduct& gpu = product();
  const uint64_t threads = (itemsPerGroup + subGroupSize - 1) / subGroupSize;
  const uint64_t onOneCore = std::min(gpu.enginesPerCore * kThreadsPerEngine / threads,
                                      gpu.localBytes / std::max<uint64_t>(localBytes, 1));
  return gpu.slices * gpu.coresPerSlice * std::max<uint64_t>(onOneCore, 1);
}

}  // namespace zesim::sim

#pragma once

#include <span>

// A library may offer a real GPU's binary first, and SPIR-V if that is refused. So the refusal is only a
// note, and becomes an error if the process ends with no SPIR-V after it.
namespace zesim::sim {

void refuseIfForRealGpu(std::span<const std::byte> binary);
void noteSpirvModule();

}  // namespace zesim::sim

// What zeModuleGetNativeBinary gives: a module's SPIR-V. docs/formats.md describes it.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace zesim::sim {

std::string packModules(const std::vector<std::string>& modules);
// Throws Problem::BadBinary.
std::vector<std::string> unpackModules(std::span<const std::byte> binary);

}  // namespace zesim::sim

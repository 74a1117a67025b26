#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace zesim::sim::jit {

// By id, the address of each value. A constant's size is known only from the module.
using SpecializationConstants = std::map<uint32_t, const void*>;

// Checks a module's framing, and sets its constants. Throws Problem::BadModel.
std::string prepareSpirv(std::span<const std::byte> module, const SpecializationConstants& constants);

// A mark is a text that a prepared module carries along, in an instruction that has no effect.
void addMark(std::string& module, std::string_view mark);
bool hasMark(std::string_view module, std::string_view mark);

}  // namespace zesim::sim::jit

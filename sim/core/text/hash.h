#pragma once

#include <span>
#include <string>

namespace zesim::sim {

inline constexpr size_t kHashDigits = 16;

// In hexadecimal, for file names and checksums.
std::string hashText(std::initializer_list<std::span<const std::byte>> parts);

}  // namespace zesim::sim

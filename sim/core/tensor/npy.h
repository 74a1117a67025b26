#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/core/tensor/element_type.h"

namespace zesim::sim {

// NumPy's file of one array, in version 1.0, which numpy.save writes for every plain array.
inline constexpr std::string_view kNpyMagic{"\x93NUMPY\1\0", 8};
inline constexpr size_t kNpyHeaderStart = kNpyMagic.size() + 2;

// Such as "<f2". Empty for the types that NumPy lacks: the packed ones and bf16.
std::string_view npyCode(ElementType type);
// `bytes` are the elements in row-major order.
std::string toNpy(ElementType type, const std::vector<int64_t>& shape, std::string_view bytes);

}  // namespace zesim::sim

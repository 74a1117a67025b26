#pragma once

#include "sim/core/tensor/view.h"

// Elements of 4 bits.
namespace zesim::sim {

// `out` is an aligned array of unpacked(type).
void unpackNibbles(ElementType type, const std::byte* packed, std::byte* out, int64_t elements);
// The reverse. An integer keeps its low bits, and nf4 takes the nearest of its values.
void packNibbles(ElementType type, const std::byte* in, std::byte* packed, int64_t elements);

}  // namespace zesim::sim

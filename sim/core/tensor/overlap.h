#pragma once

#include "sim/core/tensor/view.h"

// Overlap is judged by element, because correct programs bind interleaved windows of one buffer.
// The views have no negative strides, and their spans are real memory.
namespace zesim::sim {

// Whether two of its elements have the same address.
bool overlapsItself(const View& view);
// Whether the ranges from their first to their last bytes meet, which is quick to tell.
bool spansMeet(const View& first, const View& second);
// Whether some byte belongs to an element of each.
bool shareBytes(const View& first, const View& second);
// Whether they are the same bytes in the same order.
bool coincide(const View& first, const View& second);

}  // namespace zesim::sim

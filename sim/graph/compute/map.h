#pragma once

#include "sim/graph/compute/copy.h"

namespace zesim::sim {

// Repeats its first element. It writes whole blocks, so that the compiler can use vectors, and needs room for
// them.
template <typename T>
void fillArray(T* array, int64_t length) {
  constexpr int64_t kBlock = 16;
  const T value = *array;
  for (int64_t i = 0; i < length; i += kBlock) std::fill_n(array + i, kBlock, value);
}

// Computes `views[0]` from the others, element by element. Whatever their types and strides,
// `loop(arrays, length)` sees plain arrays of T, which is float or int64_t, with the result first.
// The result may be one of the others.
template <typename T, size_t N, typename Loop>
void mapElements(std::array<View, N> views, Loop loop) {
  constexpr ElementType kType = kElementOf<T>;
  constexpr int64_t kAtOnce = 1024;
  alignas(64) std::array<std::array<T, kAtOnce>, N> buffers;
  // The element that fills each buffer, and how far.
  std::array<std::pair<const std::byte*, int64_t>, N> repeated{};
  mergeAxes(views);
  forEachRow(views, [&](const std::array<Row, N>& rows, int64_t length) {
    for (int64_t done = 0; done < length; done += kAtOnce) {
      const int64_t count = std::min(kAtOnce, length - done);
      std::array<T*, N> arrays{};
      for (size_t i = 0; i < N; ++i) {
        const Row row = rows[i].from(done);
        const bool inPlace = row.isArrayOf(kType);
        arrays[i] = inPlace ? reinterpret_cast<T*>(row.data) : buffers[i].data();
        if (inPlace || i == 0) continue;
        if (row.step != 0) {
          copyRow(row, Row::of(arrays[i], kType), count);
        } else if (repeated[i].first != row.data || repeated[i].second < count) {
          copyRow(row, Row::of(arrays[i], kType), 1);
          fillArray(arrays[i], count);
          repeated[i] = {row.data, count};
        }
      }
      loop(arrays, count);
      if (arrays[0] == buffers[0].data()) copyRow(Row::of(arrays[0], kType), rows[0].from(done), count);
    }
  });
}

}  // namespace zesim::sim

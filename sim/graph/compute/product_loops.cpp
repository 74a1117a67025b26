#include "sim/graph/compute/product_loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/graph/compute/product_loops.cpp"
#include <hwy/foreach_target.h>

#include "sim/graph/compute/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace zesim::sim::HWY_NAMESPACE {
namespace {

constexpr size_t kStep = hn::MaxLanes(Floats());
// A block of sums has to fit in the registers, of which AVX-512 has twice as many.
constexpr size_t kMostVectors = kStep == 16 ? 4 : 2;
constexpr size_t kCacheLine = 64;

template <typename T, size_t Rows, size_t Vectors, bool ByColumn>
HWY_NOINLINE void multiplyBlock(const PanelProduct& p, size_t row, size_t column, const std::byte* upcoming,
                                size_t upcomingStep) {
  Vector sums[Rows][Vectors];
  const float* left[Rows];
  const size_t columns = p.columns - column;
  const auto countAt = [columns](size_t v) { return v + 1 < Vectors ? kStep : columns - v * kStep; };
  ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
    left[r] = p.left + p.leftRows[row + r] + (ByColumn ? column : 0);
    ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
      sums[r][v] =
          p.accumulates ? load(p.out + p.outRows[row + r] + column + v * kStep, countAt(v)) : splat(0);
    }
  }
  const T* panel = reinterpret_cast<const T*>(p.panel.data) + column;
  const int64_t width = roundUp(p.columns, kLanes);
  for (const int64_t offset : p.leftDepth) {
    Vector right[Vectors];
    ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) right[v] = loadWide(panel + v * kStep);
    ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
      ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
        const Vector factor =
            ByColumn ? hn::LoadU(Floats(), left[r] + offset + v * kStep) : splat(left[r][offset]);
        sums[r][v] = hn::MulAdd(factor, right[v], sums[r][v]);
      }
    }
    panel += width;
    __builtin_prefetch(upcoming, 0, 2);
    upcoming += upcomingStep;
  }
  ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
    float* out = p.out + p.outRows[row + r] + column;
    ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) store(sums[r][v], out + v * kStep, countAt(v));
  }
}

// Takes the largest block that fits at that corner.
template <typename T, size_t Rows, size_t Vectors, bool ByColumn, typename... Rest>
HWY_INLINE void multiplyFitting(const PanelProduct& p, size_t rows, size_t row, size_t column, Rest... rest) {
  if constexpr (Vectors > 1) {
    if (column + (Vectors - 1) * kStep >= static_cast<size_t>(p.columns))
      return multiplyFitting<T, Rows, Vectors - 1, ByColumn>(p, rows, row, column, rest...);
  }
  if constexpr (Rows > 1) {
    if (rows < Rows) return multiplyFitting<T, Rows - 1, Vectors, ByColumn>(p, rows, row, column, rest...);
  }
  multiplyBlock<T, Rows, Vectors, ByColumn>(p, row, column, rest...);
}

template <typename T, size_t Rows, bool ByColumn>
HWY_INLINE void multiplyBlocks(const PanelProduct& p) {
  // Rows are shared out evenly, since a block with one or two would wait for its own sums.
  const int64_t blocks = ceilDiv(std::ssize(p.leftRows), Rows);
  const int64_t rowBytes = roundUp(p.columns, kLanes) * sizeof(T);
  // Meanwhile the blocks fetch the panel that follows in memory.
  const std::byte* upcoming = p.panel.data + p.leftDepth.size() * rowBytes;
  const size_t step =
      std::min<size_t>(kCacheLine, ceilDiv(rowBytes, blocks * ceilDiv(p.columns, kMostVectors * kStep)));
  const size_t fewest = p.leftRows.size() / blocks;
  for (size_t row = 0, longer = p.leftRows.size() % blocks * (fewest + 1); row < p.leftRows.size();) {
    const size_t rows = fewest + (row < longer ? 1 : 0);
    for (size_t column = 0; column < static_cast<size_t>(p.columns); column += kMostVectors * kStep) {
      multiplyFitting<T, Rows, kMostVectors, ByColumn>(p, rows, row, column, upcoming, step);
      upcoming += p.leftDepth.size() * step;
    }
    row += rows;
  }
}

void multiplyPanel(const PanelProduct& product) {
  if (product.panel.type == ElementType::F16) return multiplyBlocks<uint16_t, kRowsInBlock, false>(product);
  multiplyBlocks<float, kRowsInBlock, false>(product);
}
void multiplyPanelByColumn(const PanelProduct& product) {
  multiplyBlocks<float, kRowsInBlock / 2, true>(product);
}

template <typename T, size_t Rows>
HWY_INLINE void dotBlock(const RowProducts& p, int64_t row, int64_t column) {
  const int64_t pitch = roundUp(p.depth, kLanes);
  const float* left = p.left + row * pitch;
  const T* right[kDottedRows];
  Vector zeros[kDottedRows];
  Vector sums[Rows][kDottedRows];
  ZESIM_UNROLLED for (int64_t c = 0; c < kDottedRows; ++c) {
    const int64_t index = std::min(column + c, p.columns - 1);
    right[c] = reinterpret_cast<const T*>(p.right.row(index).data);
    zeros[c] = splat(p.zeros != nullptr ? p.zeros[index] : 0);
    ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) sums[r][c] = splat(0);
  }
  const auto* upcoming = reinterpret_cast<const T*>(p.right.row(column + 2 * kDottedRows).data);
  const auto add = [&](int64_t k, size_t count) HWY_ATTR {
    ZESIM_UNROLLED for (int64_t c = 0; c < kDottedRows; ++c) {
      Vector weights = loadWide(right[c] + k, count);
      if constexpr (std::is_same_v<T, uint8_t>) weights = hn::Sub(weights, zeros[c]);
      ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) sums[r][c] =
          hn::MulAdd(hn::LoadU(Floats(), left + r * pitch + k), weights, sums[r][c]);
    }
  };
  const int64_t whole = p.depth / kStep * kStep;
  for (int64_t k = 0; k < whole; k += kStep) {
    add(k, kStep);
    __builtin_prefetch(upcoming + k * kDottedRows);
  }
  if (whole < p.depth) add(whole, p.depth - whole);
  ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
    ZESIM_UNROLLED for (int64_t c = 0; c < kDottedRows; ++c) p.out[(row + r) * p.outPitch + column + c] =
        total(sums[r][c]);
  }
}

template <typename T>
HWY_NOINLINE void dotBlocks(const RowProducts p) {
  constexpr int64_t kAtOnce = kMostVectors;
  for (int64_t column = 0; column < p.columns; column += kDottedRows) {
    int64_t row = 0;
    for (; row + kAtOnce <= p.rows; row += kAtOnce) dotBlock<T, kAtOnce>(p, row, column);
    for (; row < p.rows; ++row) dotBlock<T, 1>(p, row, column);
  }
}

void dotRows(const RowProducts& products) {
  const ElementType type = products.right.first.type;
  if (type == ElementType::I8) return dotBlocks<int8_t>(products);
  if (type == ElementType::U8) return dotBlocks<uint8_t>(products);
  if (type == ElementType::F16) return dotBlocks<uint16_t>(products);
  dotBlocks<float>(products);
}

}  // namespace
}  // namespace zesim::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace zesim::sim {

HWY_EXPORT(multiplyPanel);
HWY_EXPORT(multiplyPanelByColumn);
HWY_EXPORT(dotRows);

void multiplyPanel(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(multiplyPanel)(product); }
void multiplyPanelByColumn(const PanelProduct& product) {
  HWY_DYNAMIC_DISPATCH(multiplyPanelByColumn)(product);
}
void dotRows(const RowProducts& products) { HWY_DYNAMIC_DISPATCH(dotRows)(products); }

}  // namespace zesim::sim
#endif

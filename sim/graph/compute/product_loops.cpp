#include "sim/graph/compute/product_loops.h"

#include <utility>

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

enum class Way {
  Plain,
  ByColumn,
  Copying,  // it leaves its columns of the panel in PanelProduct::copy
};

// `panel` starts at the block's first column.
template <typename T, size_t Rows, size_t Vectors, Way How>
HWY_NOINLINE void multiplyBlock(const PanelProduct& p, size_t row, size_t column, const T* panel,
                                int64_t pitch, const std::byte* upcoming, size_t upcomingStep) {
  constexpr bool kByColumn = How == Way::ByColumn;
  Vector sums[Rows][Vectors];
  const float* left[Rows];
  const size_t columns = p.columns - column;
  const auto countAt = [columns](size_t v) { return v + 1 < Vectors ? kStep : columns - v * kStep; };
  ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
    left[r] = p.left + p.leftRows[row + r] + (kByColumn ? column : 0);
    // Else GCC keeps the parts of this sum, and runs out of registers.
    asm("" : "+r"(left[r]));
    ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
      sums[r][v] =
          p.accumulates ? load(p.out + p.outRows[row + r] + column + v * kStep, countAt(v)) : splat(0);
    }
  }
  float* copy = p.copy;
  for (const int64_t offset : p.leftDepth) {
    Vector right[Vectors];
    ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) right[v] = loadWide(panel + v * kStep);
    if constexpr (How == Way::Copying) {
      ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) hn::Store(right[v], Floats(), copy + v * kStep);
      copy += kMostVectors * kStep;
    }
    ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
      ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
        const Vector factor =
            kByColumn ? hn::LoadU(Floats(), left[r] + offset + v * kStep) : splat(left[r][offset]);
        sums[r][v] = hn::MulAdd(factor, right[v], sums[r][v]);
      }
    }
    panel += pitch;
    __builtin_prefetch(upcoming, 0, 2);
    upcoming += upcomingStep;
  }
  ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
    float* out = p.out + p.outRows[row + r] + column;
    ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) store(sums[r][v], out + v * kStep, countAt(v));
  }
}

// Takes the largest block that fits at that corner.
template <typename T, size_t Rows, size_t Vectors, Way How, typename... Rest>
HWY_INLINE void multiplyFitting(const PanelProduct& p, size_t rows, size_t row, size_t column, Rest... rest) {
  if constexpr (Vectors > 1) {
    if (column + (Vectors - 1) * kStep >= static_cast<size_t>(p.columns))
      return multiplyFitting<T, Rows, Vectors - 1, How>(p, rows, row, column, rest...);
  }
  if constexpr (Rows > 1 && How != Way::Copying) {
    if (rows < Rows) return multiplyFitting<T, Rows - 1, Vectors, How>(p, rows, row, column, rest...);
  }
  multiplyBlock<T, Rows, Vectors, How>(p, row, column, rest...);
}

template <typename T, size_t Rows, Way How>
HWY_INLINE void multiplyBlocks(const PanelProduct& p) {
  constexpr size_t kColumns = kMostVectors * kStep;
  const size_t total = p.leftRows.size();
  const int64_t rowBytes = p.pitch * sizeof(T);
  // Meanwhile the blocks fetch the panel that follows in memory.
  const std::byte* upcoming = p.panel.data + p.leftDepth.size() * rowBytes;
  const size_t step =
      std::min<size_t>(kCacheLine, ceilDiv(rowBytes, ceilDiv(total, Rows) * ceilDiv(p.columns, kColumns)));
  for (size_t column = 0; column < static_cast<size_t>(p.columns); column += kColumns) {
    const T* panel = reinterpret_cast<const T*>(p.panel.data) + column;
    for (size_t row = 0; row < total; upcoming += p.leftDepth.size() * step) {
      // The last rows are shared out evenly, since a block with one or two would wait for its own sums.
      const size_t left = total - row;
      const size_t rows = left >= 3 * Rows ? Rows : ceilDiv(left, ceilDiv(left, Rows));
      if (How != Way::Copying || row == 0) {
        multiplyFitting<T, Rows, kMostVectors, How>(p, rows, row, column, panel, p.pitch, upcoming, step);
      } else {
        multiplyFitting<float, Rows, kMostVectors, Way::Plain>(
            p, rows, row, column, static_cast<const float*>(p.copy), int64_t{kColumns}, upcoming, step);
      }
      row += rows;
    }
  }
}

void multiplyPanel(const PanelProduct& product) {
  const bool hasManyRows = product.copy != nullptr && std::ssize(product.leftRows) >= 3 * kRowsInBlock;
  if (product.panel.type == ElementType::F16) {
    // On Intel's processors, widening takes the place of multiplications. So many rows do it only once.
    if (hasManyRows) return multiplyBlocks<uint16_t, kRowsInBlock, Way::Copying>(product);
    return multiplyBlocks<uint16_t, kRowsInBlock, Way::Plain>(product);
  }
  // A block that is narrower than its panel uses only some sets of the first cache, and a deep one overfills
  // them.
  constexpr size_t kShallow = 64;
  if (hasManyRows && product.pitch > int64_t{kMostVectors * kStep} && product.leftDepth.size() > kShallow)
    return multiplyBlocks<float, kRowsInBlock, Way::Copying>(product);
  multiplyBlocks<float, kRowsInBlock, Way::Plain>(product);
}
void multiplyPanelByColumn(const PanelProduct& product) {
  multiplyBlocks<float, kRowsInBlock / 2, Way::ByColumn>(product);
}

// The low halves of some bytes, and their high halves.
template <typename T>
HWY_INLINE std::array<Vector, 2> loadPairs(const T* in, size_t count) {
  const hn::RebindToSigned<Floats> tag;
  const auto both = hn::PromoteTo(tag, load(hn::Rebind<T, Floats>(), in, count, T{0}));
  const auto low =
      std::is_signed_v<T> ? hn::ShiftRight<28>(hn::ShiftLeft<28>(both)) : hn::And(both, hn::Set(tag, 15));
  return {hn::ConvertTo(Floats(), low), hn::ConvertTo(Floats(), hn::ShiftRight<4>(both))};
}

template <typename T, size_t Rows, bool HasPairs>
HWY_INLINE void dotBlock(const RowProducts& p, int64_t row, int64_t column) {
  constexpr int64_t kParts = HasPairs ? 2 : 1;
  const int64_t partPitch = roundUp(p.depth, kLanes);
  const int64_t pitch = kParts * partPitch;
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
      std::array<Vector, kParts> weights;
      if constexpr (HasPairs) {
        weights = loadPairs(right[c] + k, count);
      } else {
        weights = {loadWide(right[c] + k, count)};
      }
      ZESIM_UNROLLED for (int64_t part = 0; part < kParts; ++part) {
        if constexpr (std::is_same_v<T, uint8_t>) weights[part] = hn::Sub(weights[part], zeros[c]);
        ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) sums[r][c] = hn::MulAdd(
            hn::LoadU(Floats(), left + r * pitch + part * partPitch + k), weights[part], sums[r][c]);
      }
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

template <typename T, bool HasPairs = false>
HWY_NOINLINE void dotBlocks(const RowProducts p) {
  constexpr int64_t kAtOnce = kMostVectors;
  for (int64_t column = 0; column < p.columns; column += kDottedRows) {
    int64_t row = 0;
    for (; row + kAtOnce <= p.rows; row += kAtOnce) dotBlock<T, kAtOnce, HasPairs>(p, row, column);
    // Three query heads often share their keys.
    if (kAtOnce > 3 && p.rows - row == 3)
      dotBlock<T, std::min<size_t>(3, kAtOnce), HasPairs>(p, std::exchange(row, p.rows), column);
    for (; row < p.rows; ++row) dotBlock<T, 1, HasPairs>(p, row, column);
  }
}

void dotRows(const RowProducts& products) {
  const ElementType type = products.right.first.type;
  if (type == ElementType::I4) return dotBlocks<int8_t, true>(products);
  if (type == ElementType::U4) return dotBlocks<uint8_t, true>(products);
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

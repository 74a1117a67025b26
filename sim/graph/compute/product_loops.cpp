#include "sim/graph/compute/product_loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/graph/compute/product_loops.cpp"
#include <hwy/foreach_target.h>

#include "sim/graph/compute/vector_math-inl.h"

// Sums stay in registers only if the loops over them are unrolled.
#define ZESIM_UNROLLED _Pragma("GCC unroll 8")

HWY_BEFORE_NAMESPACE();
namespace zesim::sim::HWY_NAMESPACE {
namespace {

constexpr size_t kStep = hn::MaxLanes(Floats());
// A block of sums has to fit in the registers, of which AVX-512 has twice as many.
constexpr size_t kMostVectors = kStep == 16 ? 4 : 2;
constexpr size_t kCacheLine = 64;

template <size_t Rows, size_t Vectors, bool ByColumn>
HWY_NOINLINE void multiplyBlock(const PanelProduct& p, size_t row, size_t column, const std::byte* upcoming) {
  Vector sums[Rows][Vectors];
  const float* left[Rows];
  ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
    left[r] = p.left + p.leftRows[row + r] + (ByColumn ? column : 0);
    ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
      sums[r][v] =
          p.accumulates ? hn::LoadU(Floats(), p.out + p.outRows[row + r] + column + v * kStep) : splat(0);
    }
  }
  const float* panel = p.panel + column;
  const int64_t width = p.width;
  for (const int64_t offset : p.leftDepth) {
    Vector right[Vectors];
    ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) right[v] = hn::LoadU(Floats(), panel + v * kStep);
    ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
      ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
        const Vector factor =
            ByColumn ? hn::LoadU(Floats(), left[r] + offset + v * kStep) : splat(left[r][offset]);
        sums[r][v] = hn::MulAdd(factor, right[v], sums[r][v]);
      }
    }
    panel += width;
    __builtin_prefetch(upcoming, 0, 2);
    upcoming += kCacheLine;
  }
  ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
    ZESIM_UNROLLED for (size_t v = 0; v < Vectors; ++v)
        hn::StoreU(sums[r][v], Floats(), p.out + p.outRows[row + r] + column + v * kStep);
  }
}

// Takes the largest block that fits at that corner.
template <size_t Rows, size_t Vectors, bool ByColumn>
HWY_INLINE void multiplyFitting(const PanelProduct& p, size_t row, size_t column, const std::byte* upcoming) {
  if constexpr (Vectors > 1) {
    if (column + Vectors * kStep > static_cast<size_t>(p.width))
      return multiplyFitting<Rows, Vectors - 1, ByColumn>(p, row, column, upcoming);
  }
  if constexpr (Rows > 1) {
    if (row + Rows > p.leftRows.size())
      return multiplyFitting<Rows - 1, Vectors, ByColumn>(p, row, column, upcoming);
  }
  multiplyBlock<Rows, Vectors, ByColumn>(p, row, column, upcoming);
}

template <size_t Rows, bool ByColumn>
HWY_INLINE void multiplyBlocks(const PanelProduct& p) {
  size_t fetched = 0;
  for (size_t row = 0; row < p.leftRows.size(); row += Rows) {
    for (size_t column = 0; column < static_cast<size_t>(p.width); column += kMostVectors * kStep) {
      // A block always fetches something: if nothing else is wanted, what it reads anyway.
      const std::byte* upcoming =
          fetched < p.upcoming.size() ? &p.upcoming[fetched] : reinterpret_cast<const std::byte*>(p.panel);
      multiplyFitting<Rows, kMostVectors, ByColumn>(p, row, column, upcoming);
      fetched += p.leftDepth.size() * kCacheLine;
    }
  }
}

void multiplyPanel(const PanelProduct& product) { multiplyBlocks<kRowsInBlock, false>(product); }
void multiplyPanelByColumn(const PanelProduct& product) { multiplyBlocks<kRowsInBlock / 2, true>(product); }

template <size_t Rows>
HWY_INLINE void dotBlock(const float* left, const float* right, int64_t depth, float* out, int64_t outPitch) {
  Vector sums[Rows][kDottedRows];
  ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
    ZESIM_UNROLLED for (int64_t c = 0; c < kDottedRows; ++c) sums[r][c] = splat(0);
  }
  for (int64_t k = 0; k < depth; k += kStep) {
    ZESIM_UNROLLED for (int64_t c = 0; c < kDottedRows; ++c) {
      const Vector weights = hn::LoadU(Floats(), right + c * depth + k);
      ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) sums[r][c] =
          hn::MulAdd(hn::LoadU(Floats(), left + r * depth + k), weights, sums[r][c]);
    }
  }
  ZESIM_UNROLLED for (size_t r = 0; r < Rows; ++r) {
    ZESIM_UNROLLED for (int64_t c = 0; c < kDottedRows; ++c) out[r * outPitch + c] =
        hn::GetLane(hn::SumOfLanes(Floats(), sums[r][c]));
  }
}

void dotRows(const float* left, int64_t rows, const float* right, int64_t depth, float* out,
             int64_t outPitch) {
  constexpr int64_t kAtOnce = kMostVectors;
  int64_t row = 0;
  for (; row + kAtOnce <= rows; row += kAtOnce)
    dotBlock<kAtOnce>(left + row * depth, right, depth, out + row * outPitch, outPitch);
  for (; row < rows; ++row) dotBlock<1>(left + row * depth, right, depth, out + row * outPitch, outPitch);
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
void dotRows(const float* left, int64_t rows, const float* right, int64_t depth, float* out,
             int64_t outPitch) {
  HWY_DYNAMIC_DISPATCH(dotRows)(left, rows, right, depth, out, outPitch);
}

}  // namespace zesim::sim
#endif

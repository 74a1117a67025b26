#include "sim/graph/compute/matrix.h"

#include "sim/core/system/pages.h"
#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/product_loops.h"

namespace zesim::sim {
namespace {

// A panel of this width and depth stays in the second cache, with this many rows of the left factor.
constexpr int64_t kPanelWidth = 64;
constexpr int64_t kPanelDepth = 384;
constexpr int64_t kRowsAtOnce = 240;

// Of each element that the axes from `first` up to `last` reach, in row-major order.
std::vector<int64_t> offsetsOf(const View& view, size_t first, size_t last) {
  std::vector<int64_t> offsets(view.shape.slice(first, last).product());
  int64_t known = 1;
  for (size_t axis = last; axis-- > first; known *= view.shape[axis]) {
    // Each from the first part, since each from the one before would wait for that.
    for (int64_t step = 1; step < view.shape[axis]; ++step) {
      for (int64_t i = 0; i < known; ++i) offsets[step * known + i] = offsets[i] + step * view.strides[axis];
    }
  }
  return offsets;
}

View columnsOf(const View& view, int64_t first, int64_t width) {
  const size_t last = view.rank() - 1;
  return partAlong(view, last, first, std::min(width, view.shape[last] - first));
}

// With the shape of `columns`, and each row filled up to whole vectors.
View panelAt(std::byte* data, ElementType type, const View& columns) {
  return {data, type, columns.shape,
          denseStrides(columns.shape.with(columns.rank() - 1, roundUp(columns.shape.back(), kLanes)))};
}

// Panel follows panel, each over the whole depth.
void pack(const View& right, const Row& panels, int64_t width = kPanelWidth) {
  const int64_t depth = right.elements() / right.shape.back();
  for (int64_t first = 0; first < right.shape.back(); first += width) {
    const View columns = columnsOf(right, first, width);
    copy(columns, panelAt(panels.from(first * depth).data, panels.type, columns));
  }
}

int64_t packedBytes(const View& right, ElementType type) {
  return right.elements() / right.shape.back() * roundUp(right.shape.back(), kLanes) * sizeOf(type);
}

bool isFloats(const View& view) {
  return Row{view.data, view.type, sizeof(float)}.isArrayOf(ElementType::F32);
}

}  // namespace

std::byte* Multiplier::panelsOf(const View& right, ElementType type, int64_t width) const {
  std::unique_lock lock(mutex_);
  Packed& packed = packed_[{right.data, right.shape.back(), width}];
  lock.unlock();
  std::call_once(packed.once, [&] {
    packed.panels = allocateBytes(packedBytes(right, type));
    pack(right, {packed.panels.get(), type, sizeOf(type)}, width);
  });
  return packed.panels.get();
}

const float* Multiplier::rowsOf(const View& right) const {
  return constantRight_
             ? reinterpret_cast<const float*>(panelsOf(right, ElementType::F32, right.shape.back()))
             : nullptr;
}

void Multiplier::multiply(const View& left, const View& right, const View& product, bool byColumn) const {
  if (product.elements() == 0 || right.elements() == 0) return fill(product, 0);
  const size_t rowAxes = product.rank() - 1;
  const std::vector<int64_t> leftRows = offsetsOf(left, 0, rowAxes);
  const std::vector<int64_t> depth = offsetsOf(left, rowAxes, rowAxes + right.rank() - 1);
  const int64_t columns = product.shape.back();

  // fp16 weights stay so, which halves both their memory and the time to fetch them.
  const ElementType type = right.type == ElementType::F16 && !byColumn ? right.type : ElementType::F32;
  // Rows that are whole vectors need no laying out, if they are not read often or lie close together.
  const bool readsRight = !constantRight_ && right.rank() == 2 && columns % kLanes == 0 &&
                          Row::firstOf(right).isArrayOf(type) &&
                          (std::ssize(leftRows) <= kRowsInBlock || right.strides[0] == kPanelWidth);
  const Scratch ownPanels(constantRight_ || readsRight ? 0 : packedBytes(right, type));
  const Row panels{constantRight_ ? panelsOf(right, type, kPanelWidth)
                   : readsRight   ? right.data
                                  : ownPanels.data(),
                   type, sizeOf(type)};
  if (!constantRight_ && !readsRight) {
    if (columns % kLanes != 0) std::fill_n(panels.data, packedBytes(right, type), std::byte{0});
    pack(right, panels);
  }
  const bool reusesPanels = !byColumn && std::ssize(leftRows) > kRowsInBlock;
  const Scratch panelCopy = reusesPanels ? Scratch(kPanelDepth * kPanelWidth * sizeof(float)) : Scratch();

  const bool inPlace = isFloats(product) && product.strides.back() == 1;
  const Scratch room(inPlace ? 0 : product.elements() * sizeof(float));
  const View out = inPlace ? product : View::dense(room.data(), ElementType::F32, product.shape);
  const std::vector<int64_t> outRows = offsetsOf(out, 0, rowAxes);

  const int64_t rowsAtOnce =
      roundUp(ceilDiv(std::ssize(leftRows), ceilDiv(std::ssize(leftRows), kRowsAtOnce)), kRowsInBlock);
  const int64_t depthAtOnce = ceilDiv(std::ssize(depth), ceilDiv(std::ssize(depth), kPanelDepth));
  for (int64_t row = 0; row < std::ssize(leftRows); row += rowsAtOnce) {
    for (int64_t column = 0; column < columns; column += kPanelWidth) {
      const int64_t width = std::min(kPanelWidth, columns - column);
      const int64_t pitch = readsRight ? right.strides[0] : roundUp(width, kLanes);
      for (int64_t done = 0; done < std::ssize(depth); done += depthAtOnce) {
        (byColumn ? multiplyPanelByColumn : multiplyPanel)(
            {.left = left.as<float>() + (byColumn ? column : 0),
             .leftRows = std::span(leftRows).subspan(row, std::min(rowsAtOnce, std::ssize(leftRows) - row)),
             .leftDepth = std::span(depth).subspan(done, std::min(depthAtOnce, std::ssize(depth) - done)),
             .panel = panels.from(column * (readsRight ? 1 : std::ssize(depth)) + done * pitch),
             .pitch = pitch,
             .columns = width,
             .out = out.as<float>() + column,
             .outRows = &outRows[row],
             .accumulates = done > 0,
             .copy = reinterpret_cast<float*>(panelCopy.data())});
      }
    }
  }
  if (!inPlace) copy(out, product);
}

void Multiplier::run(const View& left, const View& right, const View& product) const {
  if (isFloats(left)) return multiply(left, right, product, false);
  multiply(DenseFloats::toRead(left).view(), right, product, false);
}

void Multiplier::runByColumn(const View& left, const View& right, const View& product) const {
  multiply(left, right, product, true);
}

}  // namespace zesim::sim

#pragma once

#include <cstddef>

#include "sim/core/tensor/dims.h"
#include "sim/core/tensor/element_type.h"

namespace zesim::sim {

// Strides, in elements, of a tensor without gaps whose axes lie in memory in `order`, outermost first.
Dims denseStrides(const Dims& shape, const Dims& order);
inline Dims denseStrides(const Dims& shape) { return denseStrides(shape, Dims::iota(shape.size())); }

// Typed elements in memory that someone else owns. Strides count elements, and may be zero or negative.
struct View {
  std::byte* data = nullptr;
  ElementType type = ElementType::F32;
  Dims shape;
  Dims strides;

  static View dense(void* data, ElementType type, const Dims& shape) {
    return {static_cast<std::byte*>(data), type, shape, denseStrides(shape)};
  }

  [[nodiscard]] size_t rank() const { return shape.size(); }
  [[nodiscard]] int64_t elements() const { return shape.product(); }
  template <typename T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data);
  }
  // `index` may leave out trailing axes.
  [[nodiscard]] std::byte* at(const Dims& index) const {
    return data + std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0}) * sizeOf(type);
  }

  // The strides of axes of length 1 do not count: they never move the address.
  [[nodiscard]] bool isDense(const Dims& order) const;
  [[nodiscard]] bool isDense() const { return isDense(Dims::iota(rank())); }

  [[nodiscard]] View crop(const Box& box) const { return {at(box.origin), type, box.shape, strides}; }
  // What is left once the leading axes are fixed at `index`.
  [[nodiscard]] View select(const Dims& index) const {
    return {at(index), type, shape.from(index.size()), strides.from(index.size())};
  }
  [[nodiscard]] View permute(const Dims& order) const {
    return {data, type, shape.pick(order), strides.pick(order)};
  }
  [[nodiscard]] View reverse(size_t axis) const {
    return {data + (shape[axis] - 1) * strides[axis] * sizeOf(type), type, shape,
            strides.with(axis, -strides[axis])};
  }
  // Repeats elements as numpy does: axes are matched from the last, and those of length 1 stretch.
  [[nodiscard]] View broadcast(const Dims& target) const;
  // Inserts an axis of length 1.
  [[nodiscard]] View unsqueeze(size_t axis) const;
};

}  // namespace zesim::sim

#include "sim/core/tensor/view.h"

namespace zesim::sim {

Dims denseStrides(const Dims& shape, const Dims& order) {
  Dims strides = shape;
  int64_t stride = 1;
  for (size_t i = order.size(); i-- > 0;) {
    strides[order[i]] = stride;
    stride *= shape[order[i]];
  }
  return strides;
}

bool View::isDense(const Dims& order) const {
  const Dims expected = denseStrides(shape, order);
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != expected[axis]) return elements() == 0;
  }
  return true;
}

View View::broadcast(const Dims& target) const {
  View repeated{data, type, target, Dims::filled(target.size(), 0)};
  for (size_t back = 1; back <= std::min(rank(), target.size()); ++back) {
    if (shape[rank() - back] != 1) repeated.strides[target.size() - back] = strides[rank() - back];
  }
  return repeated;
}

View View::unsqueeze(size_t axis) const {
  const auto insert = [axis](const Dims& dims, int64_t value) {
    Dims longer = dims.slice(0, axis);
    longer.append(value);
    longer.append(dims.from(axis));
    return longer;
  };
  return {data, type, insert(shape, 1), insert(strides, 0)};
}

}  // namespace zesim::sim

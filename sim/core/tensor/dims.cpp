#include "sim/core/tensor/dims.h"

#include <fmt/ranges.h>

#include <numeric>

#include "sim/core/text/error.h"

namespace zesim::sim {

Dims Dims::filled(size_t count, int64_t value) {
  Dims dims;
  for (size_t i = 0; i < count; ++i) dims.append(value);
  return dims;
}

Dims Dims::iota(size_t count) {
  Dims dims = filled(count, 0);
  std::iota(dims.begin(), dims.end(), 0);
  return dims;
}

void Dims::refuseMore() {
  fail(Problem::NotSimulated, "zesim holds tensors of at most {} dimensions.", kMaxRank);
}

void Dims::append(const Dims& values) {
  for (const int64_t value : values) append(value);
}

Dims Dims::pick(const Dims& order) const {
  Dims picked;
  for (const int64_t axis : order) picked.append(values_[axis]);
  return picked;
}

Dims Dims::with(size_t axis, int64_t value) const {
  Dims changed = *this;
  changed[axis] = value;
  return changed;
}

Dims Dims::paddedTo(size_t count, int64_t value) const {
  Dims longer = filled(std::max(count, size_) - size_, value);
  longer.append(*this);
  return longer;
}

std::string toString(const Dims& dims) {
  return fmt::format("[{}]", fmt::join(dims.begin(), dims.end(), ", "));
}

}  // namespace zesim::sim

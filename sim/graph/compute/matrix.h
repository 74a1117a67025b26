#pragma once

#include <memory>

#include "sim/core/view.h"

// Convolutions and matrix products of one layer, on oneDNN. Each object keeps the code that it
// compiled, and may be used by several threads at once. Views have any float type and any strides.
namespace zesim::sim {

class Convolver {
 public:
  // Constant weights are packed once for each range of output channels.
  explicit Convolver(bool constantWeights);
  ~Convolver();

  // `source` and `destination` have their channels first in the shape, though best last in memory,
  // and no batch axis. `weights` is output channels, input channels, then the kernel. Whatever
  // `source` lacks after `padsBefore` to fill `destination` is taken as padding too.
  void run(const View& source, const View& weights, const View& destination, const Dims& strides,
           const Dims& dilations, const Dims& padsBefore) const;

 private:
  struct Cache;
  std::unique_ptr<Cache> cache_;
};

class Multiplier {
 public:
  Multiplier();
  ~Multiplier();

  // product = left * right, all of rank 2.
  void run(const View& left, const View& right, const View& product) const;

 private:
  struct Cache;
  std::unique_ptr<Cache> cache_;
};

}  // namespace zesim::sim

#pragma once

#include "sim/graph/plan/data/plan.h"

namespace zesim::sim {

// A layer as Intel's compiler would see it: the kind of task that it becomes, and how that may be cut.
struct LayerForm {
  enum class Family {
    Convolution,
    Pooling,
    DpuElementwise,
    Permute,
    Shave,
    DepthToSpace,  // has a piece search of its own
    Transfer,      // from memory to memory, through no cluster
  };
  // Which axes of the result stand for N, C, H and W.
  struct Axes {
    std::optional<size_t> batch;
    std::optional<size_t> channels;
    std::optional<size_t> height;
    std::optional<size_t> width;
  };

  Family family = Family::Shave;
  Engine engine = Engine::Shave;
  Axes axes;
  std::vector<Strategy> strategies;  // those that the op allows, in the order in which they are tried
  Dims pieceAxes;                    // in the order in which they are cut
  int64_t channelAlignment = 1;
  int64_t inputChannelAlignment = 1;
  std::string notModelled;  // why the rules do not cover the layer, if they do not

  static LayerForm of(const Plan& plan, const Layer& layer, const DeviceProfile& device);

  [[nodiscard]] bool onDpu() const { return channelAlignment > 1; }
  // The axis that a strategy spreads over the clusters.
  [[nodiscard]] std::optional<size_t> axisOf(Strategy strategy) const;
};

// The size of one element of a value in a cluster's memory.
int64_t deviceElementBytes(const Value& value);

}  // namespace zesim::sim

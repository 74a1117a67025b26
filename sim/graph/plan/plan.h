#pragma once

#include "sim/graph/plan/arguments.h"
#include "sim/graph/plan/dataflow.h"

namespace zesim::sim {

using ValueId = size_t;

// A tensor as it lies in memory.
struct Value {
  enum class Home { Constant, Argument, Workspace };

  Home home;
  size_t index;  // into Plan::constants, arguments or bufferBytes; values may share one
  ElementType type;
  Dims shape;
  Dims order;  // of its axes in memory, outermost first. Strides that the caller binds replace it
};

// What one cluster computes, and all that it may read for that.
struct Segment {
  int cluster;
  Box result;
  std::vector<Box> windows;  // one for each operand of the layer's first stage
};

// A part of a layer that the clusters work on together.
struct Piece {
  Box result;
  std::vector<Segment> segments;
};

// A device layer: one op, then any bias and activation in place, then one rounding.
struct Layer {
  struct Stage {
    LayerLabel label;
    std::shared_ptr<const Op> op;
    std::vector<ValueId> operands;
  };

  std::vector<Stage> stages;
  ValueId result;
  bool rounds;
  std::vector<Piece> pieces;

  [[nodiscard]] const Stage& head() const { return stages.front(); }
};

// Everything needed to run a graph. Constants may point into the weights that the model was read with.
struct Plan {
  std::vector<Argument> arguments;
  std::vector<Constant> constants;
  std::vector<int64_t> bufferBytes;
  std::vector<Value> values;
  std::vector<Layer> layers;
  std::vector<ValueId> outputs;  // what is copied into each output argument at the end
  int clusters = 1;
};

}  // namespace zesim::sim

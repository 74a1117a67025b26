#pragma once

#include "sim/graph/ir/excerpt.h"
#include "sim/graph/ops/site.h"

namespace zesim::sim {

// The ops that run an excerpt. Since an op has one result, `run` makes all the outputs as one block of bytes,
// and each of `outputs` takes its own from that.
struct Bundle {
  TensorType block;
  OpPointer run;
  std::vector<OpPointer> outputs;

  // `title` names the layers, for errors.
  static Bundle of(Excerpt excerpt, std::string title);
};

}  // namespace zesim::sim

#pragma once

#include <mutex>

#include "sim/graph/exec/workspace.h"

namespace zesim::sim {

// Watches a run from outside the kernels.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  // `peak` is the largest magnitude that the layer made before it was rounded, or 0 if it does not round.
  virtual void layerFinished(const Layer& layer, float peak) = 0;
};

// A plan that can run.
class Program {
 public:
  explicit Program(Plan plan);

  [[nodiscard]] const Plan& plan() const { return plan_; }

  // Takes one view for each argument, with that argument's type and shape. Only an argument that
  // accepts strides may be other than dense. Runs on several threads take turns.
  void run(std::span<const View> arguments, Observer* observer = nullptr) const;

 private:
  [[nodiscard]] View viewOf(ValueId id, std::span<const View> arguments) const;
  [[nodiscard]] float runLayer(const Layer& layer, std::span<const View> arguments) const;
  [[nodiscard]] float runSegment(const Layer& layer, const Segment& segment,
                                 std::span<const View> arguments) const;

  Plan plan_;
  WorkspaceLayout layout_;
  std::shared_ptr<std::byte> workspace_;
  mutable std::mutex running_;
};

}  // namespace zesim::sim

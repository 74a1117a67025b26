#pragma once

#include "sim/core/system/fork_safe_mutex.h"
#include "sim/graph/exec/finish.h"
#include "sim/graph/exec/workspace.h"

namespace zesim::sim {

// Watches a run from outside the kernels.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  // `peak` is the largest magnitude among the layer's results and constants before they were rounded to fp16.
  virtual void layerFinished(const Layer& layer, float peak) = 0;

  // If true, pieces run one after another, as on the device, and each segment is announced from the
  // thread that computed it.
  [[nodiscard]] virtual bool watchesSegments() const = 0;
  virtual void segmentFinished(const Layer& layer, const Segment& segment, uint64_t start) const = 0;
};

// A plan that can run.
class Program {
 public:
  explicit Program(Plan plan);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] int64_t workspaceBytes() const { return layout_.bytes; }

  // Takes one view for each argument, with that argument's type and shape. Only an argument that
  // accepts strides may be other than dense. Runs on several threads take turns.
  void run(std::span<const View> arguments, Observer* observer = nullptr) const;

 private:
  class Run;

  // What is worked out once for each layer.
  struct Prepared {
    Finish finish;
    std::vector<Segment> tasks;  // the segments, cut further if threads would be idle
    bool isWorthSpreading;
    float constantPeak = 0;
    std::optional<size_t> output;  // the argument that its result goes to
    bool needsRoom = true;         // of its own, even if that argument can be written at once
  };

  Plan plan_;
  WorkspaceLayout layout_;
  Workspaces workspaces_;
  std::vector<Prepared> prepared_;
  mutable ForkSafeMutex running_;
};

}  // namespace zesim::sim

#pragma once

#include <functional>
#include <list>

#include "sim/graph/exec/program.h"
#include "sim/graph/plan/shapes/lone_layer.h"
#include "sim/graph/plan/shapes/stages.h"

namespace zesim::sim {

// Runs a model whose shapes change. It plans each stage as a static model of the shapes at hand, and keeps
// the plans that it has used last.
class BoundedProgram {
 public:
  // Gives the memory of an argument, by its number in the plan, if it has that shape. It may throw.
  using ViewFinder = std::function<View(size_t argument, const Dims& shape)>;

  // `plan` is for the upper bounds.
  BoundedProgram(const Plan& plan, CompileOptions options);

  // Takes the shape of each input. Throws Problem::BadModel if a layer cannot take what follows from them. No
  // output is written before all have been found.
  void run(std::span<const Dims> inputShapes, const ViewFinder& findView, Observer* observer = nullptr) const;

 private:
  struct Planned;
  using Shapes = std::vector<Dims>;

  [[nodiscard]] std::shared_ptr<const Planned> planFor(size_t stage, const Shapes& shapes) const;
  [[nodiscard]] std::shared_ptr<const Planned> planAnew(size_t number, const Shapes& shapes) const;
  [[nodiscard]] std::vector<Argument> argumentsOf(size_t number, const Model& shaped) const;

  std::shared_ptr<const Model> model_;
  CompileOptions options_;
  std::vector<Argument> arguments_;
  std::vector<Stage> stages_;
  size_t mostPlans_;  // of each stage
  mutable ForkSafeMutex mutex_;
  // By stage, the latest first.
  mutable std::vector<std::list<std::pair<Shapes, std::shared_ptr<const Planned>>>> recent_;
};

}  // namespace zesim::sim

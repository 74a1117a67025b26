// The shapes that a graph's bounded inputs are given. They are read when the job runs, as a device does.
#include "sim/checks/checks.h"
#include "sim/commands/bounded_arguments.h"
#include "sim/core/findings/findings.h"

namespace zesim::sim {
namespace {

class ShapeOfInput {
 public:
  ShapeOfInput(const Command& graph, size_t index)
      : graph_(graph), index_(index), argument_(argumentOf(graph, index)), shape_(readShape(graph, index)) {}

  // Returns false if the job cannot run.
  [[nodiscard]] bool check(std::string_view outcome) const {
    if (const auto axis = firstAboveBound(argument_, shape_)) {
      report(Rule::ShapeAboveBound, "{} is given the shape {}, but axis {} is at most {}.{}{}",
             argument_.description, shape_, *axis, argument_.shape[*axis], guessMistake(), outcome);
      return false;
    }
    const std::string misfit = findMisfit(graph_, index_, shape_);
    if (!misfit.empty())
      report(Rule::ShapeMismatch, "{} is given the shape {}, but {}.{}{}", argument_.description, shape_,
             misfit, guessMistake(), outcome);
    return misfit.empty();
  }

  void warnIfShort() const {
    const Dims& lowest = argument_.bounds.value().lowest;
    const auto [length, least] = std::ranges::mismatch(shape_, lowest, std::greater_equal());
    if (least == lowest.end()) return;
    // Without the shape, so that a run of many makes one finding.
    report(Rule::ShapeBelowBound,
           "{} is shorter on axis {} than its lower bound, {}. Pad it, or lower the bound.",
           argument_.description, least - lowest.begin(), *least);
  }

 private:
  [[nodiscard]] std::string_view guessMistake() const {
    if (shape_ == Dims::filled(shape_.size(), 0))
      return " Its shape argument has to be written before each run.";
    const Dims reversed = shape_.reversed();
    return !firstAboveBound(argument_, reversed) && findMisfit(graph_, index_, reversed).empty()
               ? " A shape argument holds the innermost length first."
               : "";
  }

  const Command& graph_;
  size_t index_;
  const GraphSignature::Argument& argument_;
  Dims shape_;
};

class ShapeCheck final : public Check {
 public:
  bool admit(const Command& command, std::string_view /*call*/) override {
    for (const Access& access : command.accesses) {
      if (access.allocation->isReal && access.mode != Mode::Read) access.allocation->isWrittenByDevice = true;
    }
    return true;
  }
  // Before its outputs are poisoned.
  bool begin(Step& step) override { return checkInputs(*step.command, false); }
  bool prepare(Step& step) override { return checkInputs(*step.command, true); }

  void fail(const Completion& completion) override {
    if (!completion.shapeConflict.empty())
      report(Rule::ShapeMismatch, "{} {}", completion.shapeConflict, kJobNotRun);
  }

 private:
  // A real device keeps its own time, so only what the host has written there can be judged.
  static bool canRead(const Allocation& memory) {
    return !memory.isReal || (!memory.isFreed && !memory.isWrittenByDevice);
  }

  static bool checkInputs(const Command& command, bool warns) {
    const auto* graph = command.as<RunGraph>();
    if (graph == nullptr || !graph->signature->hasBounds) return true;
    bool mayRun = true;
    for (size_t i = 0; i < command.accesses.size(); ++i) {
      const GraphSignature::Argument& argument = graph->signature->arguments[i];
      if (!argument.isInput || !argument.bounds) continue;
      const Allocation& memory = *command.accesses[argument.bounds->shapeArgument].allocation;
      if (!canRead(memory)) continue;
      const ShapeOfInput shape(command, i);
      const bool fits = shape.check(memory.isReal ? "" : fmt::format(" {}", kJobNotRun));
      if (fits && warns) shape.warnIfShort();
      mayRun &= fits || memory.isReal;
    }
    return mayRun;
  }
};

}  // namespace

std::unique_ptr<Check> makeShapeCheck() { return std::make_unique<ShapeCheck>(); }

}  // namespace zesim::sim

#pragma once

#include <atomic>

#include "sim/core/settings/settings.h"
#include "sim/driver/budget.h"
#include "sim/graph/exec/program.h"
#include "sim/npu/native_binary.h"

namespace zesim::sim {

// The part of a graph that never changes. Recorded commands share it, so it outlives the handle (rule G15).
class CompiledGraph {
 public:
  static std::shared_ptr<const CompiledGraph> compile(Bytes container, std::string_view buildFlags,
                                                      const Settings& settings);
  static std::shared_ptr<const CompiledGraph> load(Bytes bytes, const Settings& settings);

  CompiledGraph(NativeBinary binary, const CompileOptions& options);

  [[nodiscard]] Bytes binary() const { return binary_.bytes(); }
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const std::vector<Argument>& arguments() const { return program_.plan().arguments; }
  [[nodiscard]] bool profiles() const { return profiles_; }

  void noteRun(bool strided) const { (strided ? ranStrided_ : ranDense_) = true; }
  // Warns if strides were enabled, and every run did without.
  void audit() const;

 private:
  NativeBinary binary_;  // holds the weights that the program points into
  Program program_;
  bool profiles_;
  Reservation reservation_;
  mutable std::atomic<bool> ranDense_ = false;
  mutable std::atomic<bool> ranStrided_ = false;
};

}  // namespace zesim::sim

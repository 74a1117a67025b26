#pragma once

#include "sim/commands/graph_signature.h"
#include "sim/core/settings/settings.h"
#include "sim/graph/numerics/study.h"
#include "sim/npu/graphs/native_binary.h"

namespace zesim::sim {

// The part of a graph that never changes. Recorded commands share it, so it outlives the handle (rule G15).
class CompiledGraph {
 public:
  static std::shared_ptr<const CompiledGraph> compile(const ModelFiles& model, std::string_view buildFlags,
                                                      const Settings& settings);
  static std::shared_ptr<const CompiledGraph> load(Bytes bytes, const Settings& settings);

  // The plan points into the binary.
  CompiledGraph(NativeBinary binary, Plan plan, const CompileOptions& options, const Settings& settings);

  [[nodiscard]] Bytes binary() const { return binary_.bytes(); }
  [[nodiscard]] NativeBinary::Contents contents() const { return binary_.contents(); }
  // One of these two is null.
  [[nodiscard]] const Program* program() const { return program_.get(); }
  [[nodiscard]] const BoundedProgram* boundedProgram() const { return bounded_.get(); }
  // Null without `--numerics`.
  [[nodiscard]] numerics::Study* study() const { return study_.get(); }
  [[nodiscard]] const Plan& plan() const { return program_ ? program_->plan() : planAtBounds_; }
  [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }
  [[nodiscard]] size_t workspaceBytes() const { return workspaceBytes_; }
  [[nodiscard]] bool profiles() const { return profiles_; }
  [[nodiscard]] const std::shared_ptr<const GraphSignature>& signature() const { return signature_; }

 private:
  NativeBinary binary_;  // holds the weights that the program points into
  std::vector<Argument> arguments_;
  std::unique_ptr<const Program> program_;
  std::unique_ptr<const BoundedProgram> bounded_;
  Plan planAtBounds_;
  size_t workspaceBytes_;
  bool profiles_;
  std::shared_ptr<const void> reservation_;
  std::shared_ptr<const void> precisionList_;
  std::unique_ptr<numerics::Study> study_;
  std::shared_ptr<const GraphSignature> signature_;
};

}  // namespace zesim::sim

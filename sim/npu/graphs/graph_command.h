#pragma once

#include "sim/driver/objects/list.h"
#include "sim/npu/graphs/graph.h"

namespace zesim::sim {

// A recorded execution of a graph, with its own copy of the bindings (rules V7 and T4).
class GraphCommand final : public MutableCommand {
 public:
  GraphCommand(Graph& graph, std::shared_ptr<Context> context, std::shared_ptr<const GraphPayload> payload);

  [[nodiscard]] const GraphSignature& signature() const { return *signature_; }
  // Takes effect, and is checked, at the next submission (rules U6 and U9).
  void update(uint32_t index, const Binding& binding);
  SharedCommand freeze() override;

 private:
  std::shared_ptr<const GraphSignature> signature_;
  std::shared_ptr<const GraphPayload> payload_;
  std::shared_ptr<Context> context_;
  bool keepsStrides_;
  std::mutex mutex_;
  std::vector<Binding> bindings_;
  bool updated_ = false;
  SharedCommand command_;
};

}  // namespace zesim::sim

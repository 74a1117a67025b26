#pragma once

#include <deque>
#include <optional>
#include <set>

#include "sim/graph/plan/data/constant.h"

// A model between reading and planning: ops, and the tensors that pass between them.
namespace zesim::sim {

using TensorId = size_t;

struct Tensor {
  TensorType type;
  std::optional<Constant> constant;
};

// One op that has to run.
struct FlowStep {
  const Node* node;
  std::shared_ptr<const Op> op;  // null while it waits to be delegated
  std::vector<TensorId> operands;
  TensorId result;
  size_t output = 0;  // of the node
};

struct Dataflow {
  std::vector<Tensor> tensors;
  std::vector<FlowStep> steps;      // producers first
  std::vector<TensorId> arguments;  // the tensor behind each argument of the graph
  std::deque<Node> addedNodes;      // for steps that are no layer of the model
  std::vector<LayerLabel> delegatedLayers;
  std::set<TensorId> integerSums;  // floats that the model declares as the result of an integer product

  TensorId add(const TensorType& type);
  const Node* addNode(std::string name, std::string type, int opset = 0);
  // Drops the steps and the constants that no argument needs.
  void prune();
};

// Goes from a tensor back to zesim's own step that makes it.
class Producers {
 public:
  explicit Producers(const Dataflow& flow);

  // Null unless it is of that type.
  [[nodiscard]] const FlowStep* find(TensorId id, std::string_view type) const;
  // Goes back over what changes no value.
  [[nodiscard]] TensorId beforeRecasts(TensorId id) const;

 private:
  std::vector<const FlowStep*> steps_;
};

}  // namespace zesim::sim

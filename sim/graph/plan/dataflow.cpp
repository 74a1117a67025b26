#include "sim/graph/plan/dataflow.h"

namespace zesim::sim {

TensorId Dataflow::add(const TensorType& type) {
  tensors.push_back({type});
  return tensors.size() - 1;
}

const Node* Dataflow::addNode(std::string name, std::string type, int opset) {
  return &addedNodes.emplace_back(Node{{std::move(name), std::move(type), opset}});
}

void Dataflow::prune() {
  std::vector<bool> needed(tensors.size());
  for (const TensorId id : arguments) needed[id] = true;
  std::for_each(steps.rbegin(), steps.rend(), [&](const Step& step) {
    if (!needed[step.result]) return;
    for (const TensorId id : step.operands) needed[id] = true;
  });
  std::erase_if(steps, [&](const Step& step) { return !needed[step.result]; });
  for (TensorId id = 0; id < needed.size(); ++id) {
    if (!needed[id]) tensors[id].constant.reset();
  }
}

}  // namespace zesim::sim

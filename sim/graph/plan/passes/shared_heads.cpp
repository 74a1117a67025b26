#include "sim/graph/plan/passes/shared_heads.h"

#include "sim/graph/ops/matmul.h"

namespace zesim::sim {

void shareHeads(Dataflow& flow) {
  const Producers producers(flow);
  const auto shapeOf = [&](TensorId id) { return flow.tensors[id].type.shape; };
  for (FlowStep& step : flow.steps) {
    if (!step.op || step.node->type != "MatMul") continue;
    const FlowStep* broadcast = producers.find(producers.beforeRecasts(step.operands[1]), "Broadcast");
    if (broadcast == nullptr) continue;
    const TensorId original = producers.beforeRecasts(broadcast->operands[0]);
    const Dims few = shapeOf(original);
    const Dims many = shapeOf(step.operands[1]);
    if (few.size() < 3 || few.size() != many.size() || few.product() == 0) continue;
    const size_t heads = few.size() - 3;
    const int64_t sharers = many[heads] / few[heads];
    const Dims unsqueezed = View{.shape = few, .strides = few}.unsqueeze(heads + 1).shape;
    if (shapeOf(broadcast->operands[0]) != unsqueezed ||
        shapeOf(broadcast->result) != unsqueezed.with(heads + 1, sharers) ||
        many != few.with(heads, few[heads] * sharers))
      continue;
    if (OpPointer op = withSharedMatrices(*step.op, sharers)) {
      step.op = std::move(op);
      step.operands[1] = original;
    }
  }
}

}  // namespace zesim::sim

#include "sim/graph/plan/data/constant.h"

#include "sim/graph/compute/copy.h"

namespace zesim::sim {

Constant storedCopy(const View& view) {
  Constant stored = Constant::allocate(storageFor(view.type), view.shape);
  copy(view, stored.view);
  return stored;
}

bool onlyRecasts(const Op& op) {
  return op.traits().kind == Op::Kind::Keeps || op.traits().kind == Op::Kind::Reshapes;
}

Constant evaluate(const Op& op, std::span<const Constant> operands, const TensorType& type) {
  if (onlyRecasts(op))
    return {View::dense(operands[0].view.data, operands[0].view.type, type.shape), operands[0].owner};
  Constant result = Constant::allocate(unpacked(type.element), type.shape);
  if (result.view.elements() == 0) return result;
  const Box whole = Box::whole(type.shape);
  std::vector<Window> windows;
  for (auto [i, end] = op.operandsFor(whole); i < end; ++i) {
    const Box box = op.window(i, whole);
    windows.push_back({operands[i].view.crop(box), box.origin});
  }
  op.prepare();
  op.compute(windows, {result.view, whole.origin});
  return result;
}

}  // namespace zesim::sim

#include "sim/graph/ops/elementwise.h"

#include "sim/graph/compute/map.h"

namespace zesim::sim {
namespace {

class Elementwise final : public Op {
 public:
  // Each input's first axis lines up with axis `firstAxes[i]` of the result.
  Elementwise(const ElementwiseOp& op, std::vector<Dims> shapes, std::vector<size_t> firstAxes)
      : Op({.operands = op.inputs == 1 ? std::vector<size_t>{0} : std::vector<size_t>{0, 1},
            .order = Order::LikeOperands}),
        op_(op),
        shapes_(std::move(shapes)),
        firstAxes_(std::move(firstAxes)) {}

  [[nodiscard]] Box window(size_t operand, const Box& result) const override {
    Box box = Box::whole(shapes_[operand]);
    for (size_t axis = 0; axis < box.shape.size(); ++axis) {
      const size_t resultAxis = firstAxes_[operand] + axis;
      if (box.shape[axis] != 1) box = box.along(axis, result.origin[resultAxis], result.shape[resultAxis]);
    }
    return box;
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    const auto stretch = [&](size_t operand) {
      const View& view = operands[operand].view;
      View stretched{view.data, view.type, result.view.shape, Dims::filled(result.view.rank(), 0)};
      for (size_t axis = 0; axis < view.rank(); ++axis) {
        if (view.shape[axis] != 1) stretched.strides[firstAxes_[operand] + axis] = view.strides[axis];
      }
      return stretched;
    };
    applyElementwise(op_, stretch(0), stretch(operands.size() - 1), result.view);
  }

 private:
  const ElementwiseOp& op_;
  std::vector<Dims> shapes_;
  std::vector<size_t> firstAxes_;
};

const ElementwiseOp& findRow(const Node& node) {
  return *std::ranges::find_if(elementwiseOps(), [&](const ElementwiseOp& op) {
    return op.type == node.type && op.opsets.contains(node.opset) &&
           (op.when.attribute.empty() ||
            node.attributes.choice(op.when.attribute, {op.when.otherValue, op.when.value}) == op.when.value);
  });
}

// PaddlePaddle's rule: the second shape lies inside the first, from `axis` on.
size_t alignInside(const Dims& first, const Dims& second, int64_t axis) {
  const auto room = static_cast<int64_t>(first.size());
  if (axis == -1) axis = room - static_cast<int64_t>(second.size());
  bool fits = axis >= 0 && axis <= room;
  for (size_t i = 0; fits && i < second.size(); ++i) {
    fits = second[i] == 1 || (axis + i < first.size() && second[i] == first[axis + i]);
  }
  expect(fits, "The dimensions {} do not lie inside {} from axis {}.", second, first, axis);
  return axis;
}

template <typename T>
void apply(ElementLoop<T> loop, size_t inputs, const View& first, const View& second, const View& result) {
  const auto run = [loop](const auto& arrays, int64_t length) {
    loop(arrays[1], arrays.back(), arrays[0], length);
  };
  if (inputs == 1) return mapElements<T, 2>({result, first}, run);
  mapElements<T, 3>({result, first, second}, run);
}

}  // namespace

const ElementwiseOp& findElementwise(std::string_view type) {
  return *std::ranges::find(elementwiseOps(), type, &ElementwiseOp::type);
}

void applyElementwise(const ElementwiseOp& op, const View& first, const View& second, const View& result) {
  if (isFloat(result.type)) return apply(op.floats, op.inputs, first, second, result);
  apply(op.integers, op.inputs, first, second, result);
}

OpPointer makeElementwise(const Site& site) {
  const ElementwiseOp& op = findRow(site.node());
  site.expectPorts(op.inputs, op.inputs);
  site.expectSameType(0, op.inputs - 1);
  const ElementType type = site.input(0).element;
  if (op.integers == nullptr) site.expectFloat(0);
  require(type != ElementType::U64, Problem::NotSimulated, "zesim does no arithmetic on u64.");

  const Dims& first = site.input(0).shape;
  const Dims& second = site.input(op.inputs - 1).shape;
  const auto rule = site.attributes().choice("auto_broadcast", {"numpy", "none", "explicit", "pdpd"});
  expect(rule == "numpy" || rule == "pdpd" || first == second,
         "The dimensions {} and {} differ, and broadcasting is off.", first, second);
  const Dims shape = rule == "pdpd" ? first : broadcastShapes(first, second);
  site.expectResult({type, shape});
  const size_t secondAxis =
      rule == "pdpd"
          ? alignInside(first, second, site.attributes().integer("auto_broadcast.auto_broadcast_axis", -1))
          : shape.size() - second.size();
  return std::make_unique<Elementwise>(op, std::vector{first, second},
                                       std::vector{shape.size() - first.size(), secondAxis});
}

}  // namespace zesim::sim

#include "sim/commands/bounded_arguments.h"

#include <cstring>

#include "sim/core/tensor/overlap.h"

namespace zesim::sim {
namespace {

std::byte* lengthAt(const Command& graph, size_t argument, size_t axis) {
  const GraphSignature::Argument& bounded = argumentOf(graph, argument);
  return graph.accesses[bounded.bounds.value().shapeArgument].view.data +
         (bounded.shape.size() - 1 - axis) * sizeof(int32_t);
}

// Whether an open axis has grown into the next step of another. Static inputs may overlap on purpose.
bool outgrowsStrides(const View& view, const Dims& openAxes) {
  return std::ranges::any_of(openAxes, [&](int64_t open) {
    return std::ranges::any_of(Dims::iota(view.rank()), [&](int64_t other) {
      return view.shape[other] > 1 && view.strides[other] > view.strides[open] &&
             view.strides[other] < view.shape[open] * view.strides[open];
    });
  });
}

}  // namespace

Dims readShape(const Command& graph, size_t argument) {
  Dims shape = argumentOf(graph, argument).shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int32_t length = 0;
    std::memcpy(&length, lengthAt(graph, argument, axis), sizeof length);
    shape[axis] = length;
  }
  return shape;
}

void writeShape(const Command& graph, size_t argument, const Dims& shape) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto length = static_cast<int32_t>(shape[axis]);
    std::memcpy(lengthAt(graph, argument, axis), &length, sizeof length);
  }
}

View viewAt(const Command& graph, size_t argument, const Dims& shape) {
  const GraphSignature::Argument& bounded = argumentOf(graph, argument);
  View view = View::dense(graph.accesses[argument].view.data, bounded.storedElement,
                          storedShape(bounded.element, shape));
  const Dims& given = graph.as<RunGraph>()->given[argument].strides;
  if (bounded.acceptsStrides && !given.empty()) view.strides = given;
  return view;
}

std::optional<int64_t> firstAboveBound(const GraphSignature::Argument& argument, const Dims& shape) {
  for (const int64_t axis : argument.bounds.value().openAxes) {
    if (shape[axis] > argument.shape[axis]) return axis;
  }
  return std::nullopt;
}

std::string findMisfit(const Command& graph, size_t argument, const Dims& shape) {
  const GraphSignature::Argument& bounded = argumentOf(graph, argument);
  const Dims& openAxes = bounded.bounds.value().openAxes;
  for (const int64_t axis : Dims::iota(shape.size())) {
    if (openAxes.contains(axis) ? shape[axis] < 0 : shape[axis] != bounded.shape[axis])
      return fmt::format("axis {} cannot be {}", axis, shape[axis]);
  }
  const Access access{graph.accesses[argument].allocation, viewAt(graph, argument, shape)};
  if (access.view.elements() == 0 || access.view.isDense()) return {};
  const Dims strides = access.view.strides.reversed();
  if (!access.fits()) {
    return fmt::format("with the strides {} it reaches byte {} of a {}-byte allocation", strides,
                       access.endWith(access.view.strides), access.allocation->size);
  }
  if (bounded.isInput ? outgrowsStrides(access.view, openAxes) : overlapsItself(access.view))
    return fmt::format("with the strides {} its rows run into each other", strides);
  return {};
}

}  // namespace zesim::sim

#include "sim/graph/ops/site.h"

#include <fmt/ranges.h>

#include "sim/core/text/text.h"
#include "sim/graph/compute/copy.h"

namespace zesim::sim {

const View& Site::constant(size_t index) const {
  const std::optional<View>& known = inputs_[index].constant;
  if (!known) fail(Problem::NotSimulated, "zesim needs input {} to be constant.", index);
  return *known;
}

int64_t Site::integer(size_t index) const {
  const Dims values = integers(index);
  expect(values.size() == 1, "Input {} should be one integer, but is {}.", index, values);
  return values[0];
}

std::vector<double> Site::reals(size_t index) const { return readReals(constant(index)); }

Dims Site::integers(size_t index) const {
  const TensorType& type = input(index);
  const View& known = constant(index);
  // Floats are accepted too, since OpenVINO's own pipelines sometimes give such a list as floats.
  expect(type.rank() <= 1 && type.shape.product() <= static_cast<int64_t>(2 * kMaxRank),
         "Input {} should be a short list of integers, but is {}.", index, toString(type));
  std::vector<int64_t> values = readIntegers(known);
  if (type.element == ElementType::U64)
    std::ranges::replace_if(
        values, [](int64_t value) { return value < 0; }, INT64_MAX);
  return {values.begin(), values.end()};
}

Dims Site::axes(size_t index, size_t rank) const {
  Dims axes;
  for (const int64_t value : integers(index)) {
    if (const int64_t axis = checkedAxis(value, rank); !axes.contains(axis)) axes.append(axis);
  }
  std::vector<int64_t> sorted(axes.begin(), axes.end());
  std::ranges::sort(sorted);
  return {sorted.begin(), sorted.end()};
}

void Site::expectPorts(size_t fewestInputs, size_t mostInputs, size_t outputs) const {
  const bool tooFew = inputCount() < fewestInputs;
  expect(!tooFew && inputCount() <= mostInputs, "It has {}, but takes at {} {}.",
         counted(static_cast<int64_t>(inputCount()), "input"), tooFew ? "least" : "most",
         tooFew ? fewestInputs : mostInputs);
  expect(node_.outputs.size() == outputs, "It has {}, but gives {}.",
         counted(static_cast<int64_t>(node_.outputs.size()), "output"), outputs);
}

void Site::expectResult(const TensorType& type) const {
  if (fillOpenAxes(result_, type)) return;
  std::vector<std::string> inputs;
  for (const Input& input : inputs_) inputs.push_back(toString(input.type));
  fail(Problem::BadModel, "Its output port says {}, but from {} the op makes {}.", toString(result()),
       fmt::join(inputs, " and "), toString(type));
}

void Site::expectSameType(size_t index, size_t other) const {
  expect(input(index).element == input(other).element, "Input {} is {}, but input {} is {}.", index,
         nameOf(input(index).element), other, nameOf(input(other).element));
}

void Site::expectFloat(size_t index) const {
  require(isFloat(input(index).element), Problem::NotSimulated,
          "zesim computes this op on floats, not on {}.", nameOf(input(index).element));
}

void Site::expectNumber(size_t index) const {
  const ElementType type = input(index).element;
  require(type != ElementType::U64 && !isPacked(type), Problem::NotSimulated,
          "zesim does no arithmetic on {}.", nameOf(type));
}

void Site::expectIndices(size_t index) const {
  expect(!isFloat(unpacked(input(index).element)), "Its indices are {}, not integers.",
         nameOf(input(index).element));
}

std::vector<Dims> Site::shapes(size_t count) const {
  std::vector<Dims> all;
  for (const Input& each : inputs_.first(count)) all.push_back(each.type.shape);
  return all;
}

ElementType Site::indexType(std::string_view attribute, std::string_view usual) const {
  const std::string_view name =
      attributes().has(attribute) ? attributes().choice(attribute, {"i64", "i32"}) : usual;
  return name == "i32" ? ElementType::I32 : ElementType::I64;
}

int64_t checkedAxis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  expect(-count <= axis && axis < count, "Axis {} does not exist in a tensor of rank {}.", axis, rank);
  return axis < 0 ? axis + count : axis;
}

bool fillOpenAxes(TensorType& stated, const TensorType& made) {
  const auto agree = [](int64_t said, int64_t length) {
    return length >= 0 && (said == kOpen || said == length);
  };
  if (stated.element != made.element || !std::ranges::equal(stated.shape, made.shape, agree)) return false;
  double elements = 1;
  for (const int64_t length : made.shape) elements *= static_cast<double>(std::max<int64_t>(length, 1));
  require(elements <= kMostElements, Problem::TooLarge, "Shape {} has more than {} elements.", made.shape,
          kMostElements);
  stated = made;
  return true;
}

Dims broadcastShapes(const Dims& first, const Dims& second) {
  if (first.size() < second.size()) return broadcastShapes(second, first);
  Dims shape = first;
  for (size_t axis = 0; axis < second.size(); ++axis) {
    int64_t& length = shape[axis + first.size() - second.size()];
    expect(length == second[axis] || length == 1 || second[axis] == 1,
           "The dimensions {} and {} do not broadcast.", first, second);
    if (length == 1) length = second[axis];
  }
  return shape;
}

}  // namespace zesim::sim

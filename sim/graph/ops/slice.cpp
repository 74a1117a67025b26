#include <fmt/ranges.h>

#include <cstdlib>

#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

// Evenly spaced elements along each axis of the operand.
struct Selection {
  Dims starts;
  Dims steps;
  Dims counts;

  explicit Selection(const Dims& shape)
      : starts(Dims::filled(shape.size(), 0)), steps(Dims::filled(shape.size(), 1)), counts(shape) {}

  // As in Python: negative positions count from the end, and any position may lie outside.
  void narrow(size_t axis, int64_t first, int64_t stop, int64_t wantedStep) {
    const int64_t length = counts[axis];
    expect(wantedStep != 0, "The step on axis {} is 0.", axis);
    // A longer step picks one element all the same, and could overflow.
    const int64_t step = std::clamp(wantedStep, -length - 1, length + 1);
    const auto position = [&](int64_t value) {
      const int64_t lowest = step > 0 ? 0 : -1;
      return std::clamp(value < 0 ? value + length : value, lowest, length + lowest);
    };
    // Unlike Python, OpenVINO moves a start before the axis onto its first element.
    const int64_t start = length > 0 ? std::max<int64_t>(position(first), 0) : position(first);
    const int64_t distance = (position(stop) - start) * (step > 0 ? 1 : -1);
    counts[axis] = ceilDiv(std::max<int64_t>(distance, 0), std::abs(step));
    starts[axis] = start;
    steps[axis] = counts[axis] > 1 ? step : 1;
  }
};

class Slice final : public Op {
 public:
  // Axis i of the operand becomes `resultAxes[i]`, if more than one element of it is picked.
  Slice(const Selection& selection, const Dims& resultAxes)
      : Op({.kind = Kind::Moves,
            .order = resultAxes == Dims::iota(resultAxes.size()) ? Order::LikeOperands : Order::RowMajor,
            .onlyCopies = true}),
        selection_(selection),
        picked_{selection.counts, resultAxes} {}

  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override {
    Box box = picked_.window(result);
    for (size_t axis = 0; axis < box.shape.size(); ++axis) {
      const int64_t first = selection_.starts[axis] + box.origin[axis] * selection_.steps[axis];
      const int64_t last = first + (box.shape[axis] - 1) * selection_.steps[axis];
      box.origin[axis] = std::min(first, last);
      box.shape[axis] = std::abs(last - first) + 1;
    }
    return box;
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    View view = operands[0].view;
    for (size_t axis = 0; axis < view.rank(); ++axis) {
      if (selection_.steps[axis] < 0) view = view.reverse(axis);
      view.strides[axis] *= std::abs(selection_.steps[axis]);
    }
    copy(picked_.over(view, result.view.shape), result.view);
  }

 private:
  Selection selection_;
  Stretched picked_;
};

OpPointer select(const Site& site, const Selection& selection) {
  site.expectResult({site.input(0).element, selection.counts});
  return std::make_unique<Slice>(selection, Dims::iota(selection.counts.size()));
}

// Follows the entries of a StridedSlice, each of which stands for any number of axes on either side.
class MaskedSlicer {
 public:
  explicit MaskedSlicer(const Site& site)
      : site_(site),
        data_(site.input(0).shape),
        firsts_(site.integers(1)),
        stops_(site.integers(2)),
        steps_(site.inputCount() == 4 ? site.integers(3) : Dims::filled(firsts_.size(), 1)),
        selection_(data_) {
    expect(stops_.size() == firsts_.size() && steps_.size() == firsts_.size(),
           "Begin {}, end {} and stride {} differ in length.", firsts_, stops_, steps_);
  }

  OpPointer make() {
    for (size_t entry = 0; entry < firsts_.size(); ++entry) {
      if (has("ellipsis_mask", entry)) {
        size_t later = 0;
        for (size_t other = entry + 1; other < firsts_.size(); ++other)
          later += has("new_axis_mask", other) ? 0 : 1;
        keepAllBut(later);
      } else if (has("new_axis_mask", entry)) {
        shape_.append(1);
      } else {
        slice(entry);
      }
    }
    keepAllBut(0);
    site_.expectResult({site_.input(0).element, shape_});
    return std::make_unique<Slice>(selection_, resultAxes_);
  }

 private:
  [[nodiscard]] bool has(std::string_view name, size_t entry) const {
    const Dims mask = site_.attributes().integers(name, Dims());
    return entry < mask.size() && mask[entry] != 0;
  }

  void keep() {
    shape_.append(selection_.counts[resultAxes_.size()]);
    resultAxes_.append(std::ssize(shape_) - 1);
  }
  void keepAllBut(size_t last) {
    while (resultAxes_.size() + last < data_.size()) keep();
  }

  void slice(size_t entry) {
    const size_t axis = resultAxes_.size();
    expect(axis < data_.size(), "It slices more axes than {} has.", data_);
    const bool fromStart = has("begin_mask", entry);
    if (has("shrink_axis_mask", entry)) {
      selection_.narrow(axis, fromStart ? 0 : firsts_[entry], INT64_MAX, INT64_MAX);
      expect(selection_.counts[axis] == 1, "Position {} lies beyond axis {} of {}.", firsts_[entry], axis,
             data_);
      return resultAxes_.append(0);
    }
    const auto outermost = [](bool last) { return last ? INT64_MAX : INT64_MIN; };
    selection_.narrow(axis, fromStart ? outermost(steps_[entry] < 0) : firsts_[entry],
                      has("end_mask", entry) ? outermost(steps_[entry] > 0) : stops_[entry], steps_[entry]);
    keep();
  }

  const Site& site_;
  const Dims& data_;
  Dims firsts_;
  Dims stops_;
  Dims steps_;
  Selection selection_;
  Dims shape_;
  Dims resultAxes_;
};

// From the shapes of the outputs, if those state them.
std::vector<int64_t> lengthsOfParts(const Site& site, size_t axis) {
  const Dims& data = site.input(0).shape;
  std::vector<int64_t> lengths;
  for (const Port& part : site.node().outputs)
    lengths.push_back(part.type.rank() == data.size() ? part.type.shape[axis] : 0);
  if (std::ranges::count(lengths, kOpen) == 0) return lengths;
  if (site.node().type == "Split") return std::vector(lengths.size(), data[axis] / std::ssize(lengths));
  expect(site.input(2).shape.product() == std::ssize(lengths), "It needs one length for each output.");
  lengths = readIntegers(site.constant(2));
  const auto fits = [&](int64_t length) { return length >= -1 && length <= data[axis]; };
  expect(std::ranges::all_of(lengths, fits), "It cannot cut parts of [{}] from {} elements.",
         fmt::join(lengths, ", "), data[axis]);
  // -1 stands for what the others leave.
  if (const auto rest = std::ranges::find(lengths, -1); rest != lengths.end())
    *rest = std::max<int64_t>(data[axis] - std::reduce(lengths.begin(), lengths.end()) - 1, 0);
  return lengths;
}

}  // namespace

OpPointer makeSlice(const Site& site) {
  site.expectPorts(4, 5);
  const Dims firsts = site.integers(1);
  const Dims stops = site.integers(2);
  const Dims steps = site.integers(3);
  const Dims axes = site.inputCount() == 5 ? site.integers(4) : Dims::iota(firsts.size());
  expect(stops.size() == firsts.size() && steps.size() == firsts.size() && axes.size() == firsts.size(),
         "Start {}, stop {}, step {} and axes {} differ in length.", firsts, stops, steps, axes);
  Selection selection(site.input(0).shape);
  for (size_t i = 0; i < axes.size(); ++i)
    selection.narrow(checkedAxis(axes[i], site.input(0).rank()), firsts[i], stops[i], steps[i]);
  return select(site, selection);
}

OpPointer makeStridedSlice(const Site& site) {
  site.expectPorts(3, 4);
  return MaskedSlicer(site).make();
}

OpPointer makeSplit(const Site& site) {
  const std::vector<Port>& parts = site.node().outputs;
  const size_t inputs = site.node().type == "Split" ? 2 : 3;
  site.expectPorts(inputs, inputs, parts.size());
  const Dims& data = site.input(0).shape;
  const size_t axis = checkedAxis(site.integer(1), data.size());
  std::vector<int64_t>& ends = site.notes();
  if (ends.empty()) {
    ends = lengthsOfParts(site, axis);
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
  }
  expect(ends.back() == data[axis], "Its parts have {} elements on axis {} in all, but its input has {}.",
         ends.back(), axis, data[axis]);
  Selection selection(data);
  selection.narrow(axis, site.output() == 0 ? 0 : ends[site.output() - 1], ends[site.output()], 1);
  return select(site, selection);
}

}  // namespace zesim::sim

#include "sim/graph/ops/sliding_window.h"

namespace zesim::sim {
namespace {

// Keeps the arithmetic far from overflow, and loops over a kernel short.
constexpr int64_t kLargestStep = int64_t{1} << 20;

Dims checked(std::string_view name, const Dims& values, size_t count, int64_t lowest) {
  expect(values.size() == count, "It needs {} values for '{}', but has {}.", count, name, values);
  for (const int64_t value : values) {
    expect(lowest <= value && value <= kLargestStep, "Its {} {} must lie between {} and {}.", name, values,
           lowest, kLargestStep);
  }
  return values;
}

}  // namespace

SlidingWindow SlidingWindow::read(const Site& site, const Dims& kernel) {
  const Attributes& attributes = site.attributes();
  const Dims& shape = site.input(0).shape;
  expect(shape.size() >= 3 && shape.size() <= 5, "Its input {} must have 3 to 5 dimensions.", shape);
  const size_t count = shape.size() - 2;
  const auto read = [&](std::string_view name, int64_t usual, int64_t lowest) {
    const Dims values = attributes.integers(name, Dims());
    return values.empty() ? Dims::filled(count, usual) : checked(name, values, count, lowest);
  };
  const auto padding =
      attributes.choice("auto_pad", {"explicit", "notset", "valid", "same_upper", "same_lower", "auto"});
  const auto rounding = attributes.choice("rounding_type", {"floor", "ceil", "ceil_torch"});
  const bool isExplicit = padding == "explicit" || padding == "notset";
  const bool keepsSize = !isExplicit && padding != "valid";
  Dims padsAfter = isExplicit ? read("pads_end", 0, -kLargestStep) : Dims::filled(count, 0);
  SlidingWindow sliding{shape.from(2), checked("kernel", kernel, count, 1), read("strides", 1, 1),
                        read("dilations", 1, 1),
                        isExplicit ? read("pads_begin", 0, -kLargestStep) : Dims::filled(count, 0)};

  for (size_t i = 0; i < count; ++i) {
    const int64_t length = sliding.input[i];
    const int64_t stride = sliding.strides[i];
    const int64_t span = (kernel[i] - 1) * sliding.dilations[i] + 1;
    if (keepsSize) {
      const int64_t total = std::max<int64_t>((ceilDiv(length, stride) - 1) * stride + span - length, 0);
      sliding.padsBefore[i] = padding == "same_lower" ? total - total / 2 : total / 2;
      padsAfter[i] = total - sliding.padsBefore[i];
    }
    const int64_t room = length + sliding.padsBefore[i] + padsAfter[i] - span;
    expect(room >= 0, "Its kernel spans {} on axis {}, but the padded input has only {}.", span, i + 2,
           room + span);
    int64_t steps = rounding == "floor" ? room / stride : ceilDiv(room, stride);
    // PyTorch drops a last window that would start in the padding.
    if (rounding == "ceil_torch" && steps * stride >= length + sliding.padsBefore[i]) --steps;
    sliding.output.append(steps + 1);
  }
  return sliding;
}

Dims SlidingWindow::resultShape(int64_t batch, int64_t channels) const {
  Dims shape = {batch, channels};
  shape.append(output);
  return shape;
}

Box SlidingWindow::window(const Box& result) const {
  Box box = result;
  for (size_t i = 0; i < input.size(); ++i) {
    const size_t axis = i + 2;
    const int64_t first = std::clamp<int64_t>(result.origin[axis] * strides[i] - padsBefore[i], 0, input[i]);
    const int64_t reach =
        (result.end(axis) - 1) * strides[i] - padsBefore[i] + (kernel[i] - 1) * dilations[i] + 1;
    // An axis that is not cut keeps the few inputs that its last stride skips, and so stays without gaps.
    const bool keepsRest = result.shape[axis] == output[i] && input[i] - reach < strides[i];
    box = box.along(axis, first, (keepsRest ? input[i] : std::clamp(reach, first, input[i])) - first);
  }
  return box;
}

Dims SlidingWindow::padsBeforeWindow(const Box& window, const Box& result) const {
  Dims pads;
  for (size_t i = 0; i < input.size(); ++i) {
    pads.append(window.origin[i + 2] - (result.origin[i + 2] * strides[i] - padsBefore[i]));
  }
  return pads;
}

}  // namespace zesim::sim

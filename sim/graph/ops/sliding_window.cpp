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

Dims readList(const Site& site, std::string_view name, int64_t usual, int64_t lowest) {
  const size_t count = site.input(0).rank() - 2;
  const Dims values = site.attributes().integers(name, Dims());
  return values.empty() ? Dims::filled(count, usual) : checked(name, values, count, lowest);
}

std::string_view readPadding(const Site& site) {
  const auto padding = site.attributes().choice(
      "auto_pad", {"explicit", "notset", "valid", "same_upper", "same_lower", "auto"});
  return padding == "notset" ? "explicit" : padding == "auto" ? "same_upper" : padding;
}

// With the pads that are spelt out, and no output yet.
SlidingWindow readAttributes(const Site& site, const Dims& kernel) {
  const Dims& shape = site.input(0).shape;
  expect(shape.size() >= 3 && shape.size() <= 5, "Its input {} must have 3 to 5 dimensions.", shape);
  const size_t count = shape.size() - 2;
  const auto pads = [&](std::string_view name) {
    return readPadding(site) == "explicit" ? readList(site, name, 0, -kLargestStep) : Dims::filled(count, 0);
  };
  return {shape.from(2),
          checked("kernel", kernel, count, 1),
          readList(site, "strides", 1, 1),
          readList(site, "dilations", 1, 1),
          pads("pads_begin"),
          pads("pads_end"),
          Dims::filled(count, 1)};
}

}  // namespace

SlidingWindow SlidingWindow::readTransposed(const Site& site, const Dims& kernel) {
  SlidingWindow sliding = readAttributes(site, kernel);
  std::swap(sliding.strides, sliding.spreads);
  const std::string_view padding = readPadding(site);
  const Dims extra = readList(site, "output_padding", 0, 0);
  const Dims wanted =
      site.inputCount() == 3 ? checked("output shape", site.integers(2), kernel.size(), 1) : Dims();
  for (size_t i = 0; i < kernel.size(); ++i) {
    const int64_t overhang = (kernel[i] - 1) * sliding.dilations[i];
    const int64_t full = (sliding.input[i] - 1) * sliding.spreads[i] + overhang + 1 + extra[i];
    sliding.output.append(wanted.empty() ? full - sliding.padsBefore[i] - sliding.padsAfter[i] : wanted[i]);
    if (padding.starts_with("same")) {
      const int64_t total = std::max<int64_t>(full - sliding.output[i], 0);
      // The reverse of an ordinary convolution's.
      sliding.padsBefore[i] = padding == "same_upper" ? total - total / 2 : total / 2;
    }
    sliding.padsBefore[i] = overhang - sliding.padsBefore[i];
  }
  return sliding;
}

SlidingWindow SlidingWindow::read(const Site& site, const Dims& kernel) {
  SlidingWindow sliding = readAttributes(site, kernel);
  const std::string_view padding = readPadding(site);
  const auto rounding = site.attributes().choice("rounding_type", {"floor", "ceil", "ceil_torch"});
  for (size_t i = 0; i < kernel.size(); ++i) {
    const int64_t length = sliding.input[i];
    const int64_t stride = sliding.strides[i];
    const int64_t span = (kernel[i] - 1) * sliding.dilations[i] + 1;
    if (padding.starts_with("same")) {
      const int64_t total = std::max<int64_t>((ceilDiv(length, stride) - 1) * stride + span - length, 0);
      sliding.padsBefore[i] = padding == "same_lower" ? total - total / 2 : total / 2;
      sliding.padsAfter[i] = total - sliding.padsBefore[i];
    }
    const int64_t room = length + sliding.padsBefore[i] + sliding.padsAfter[i] - span;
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
    const int64_t first = std::clamp<int64_t>(
        ceilDiv(result.origin[axis] * strides[i] - padsBefore[i], spreads[i]), 0, input[i]);
    const int64_t reach = ceilDiv(
        (result.end(axis) - 1) * strides[i] - padsBefore[i] + (kernel[i] - 1) * dilations[i] + 1, spreads[i]);
    // An axis that is not cut keeps the few inputs that its last stride skips, and so stays without gaps.
    const bool keepsRest = result.shape[axis] == output[i] && input[i] - reach < strides[i];
    box = box.along(axis, first, (keepsRest ? input[i] : std::clamp(reach, first, input[i])) - first);
  }
  return box;
}

Dims SlidingWindow::padsBeforeWindow(const Box& window, const Box& result) const {
  Dims pads;
  for (size_t i = 0; i < input.size(); ++i) {
    pads.append(window.origin[i + 2] * spreads[i] - (result.origin[i + 2] * strides[i] - padsBefore[i]));
  }
  return pads;
}

}  // namespace zesim::sim

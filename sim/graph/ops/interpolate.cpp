#include <cmath>

#include "sim/graph/compute/copy.h"
#include "sim/graph/ops/registry.h"
#include "sim/graph/ops/remap.h"

namespace zesim::sim {
namespace {

struct Tap {
  int64_t position;
  float weight;
};

// Where the result's elements lie in the operand. In f32, since OpenVINO's ties fall by that.
struct Resampling {
  std::string_view mode;
  std::string_view coordinates;
  std::string_view rounding = "simple";
  bool antialiases;
  float cubeCoefficient = -0.75F;
  Dims from;
  Dims to;
  Dims axes;  // those that change
  std::array<float, kMaxRank> scales{};

  [[nodiscard]] float centreOf(size_t axis, int64_t position) const {
    const auto x = static_cast<float>(position);
    if (to[axis] == 1 && (coordinates == "align_corners" || coordinates == "pytorch_half_pixel")) return 0;
    if (coordinates == "align_corners")
      return x * (static_cast<float>(from[axis] - 1) / static_cast<float>(to[axis] - 1));
    if (coordinates == "asymmetric") return x / scales[axis];
    return (x + 0.5F) / scales[axis] - (coordinates == "tf_half_pixel_for_nn" ? 0 : 0.5F);
  }

  [[nodiscard]] int64_t inside(size_t axis, float position) const {
    return static_cast<int64_t>(std::clamp<double>(position, 0, static_cast<double>(from[axis] - 1)));
  }

  [[nodiscard]] int64_t nearest(size_t axis, int64_t position) const {
    const float x = centreOf(axis, position);
    if (rounding == "round_prefer_floor") return inside(axis, std::ceil(x - 0.5F));
    if (rounding == "round_prefer_ceil") return inside(axis, std::round(x));
    return inside(axis, rounding == "ceil" || (rounding == "simple" && scales[axis] < 1) ? std::ceil(x) : x);
  }

  [[nodiscard]] bool isCubic() const { return mode == "cubic" || mode == "bicubic_pillow"; }
  [[nodiscard]] float weightAt(float distance) const {
    if (!isCubic()) return std::max(1 - distance, 0.0F);
    const float a = cubeCoefficient;
    if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
  }

  // By how much the filter is narrowed.
  [[nodiscard]] float narrowing(size_t axis) const {
    if (mode.ends_with("pillow")) return std::min(scales[axis], 1.0F);
    const bool shrinks = std::ranges::any_of(axes, [this](int64_t each) { return scales[each] < 1; });
    return mode == "linear" && antialiases && shrinks ? scales[axis] : 1;
  }
  [[nodiscard]] float reach(size_t axis) const { return (isCubic() ? 2.0F : 1.0F) / narrowing(axis); }

  // In ascending order. Beyond the edge, two modes repeat it, and the others share the weight out.
  [[nodiscard]] std::vector<Tap> tapsOf(size_t axis, int64_t position) const {
    const bool repeatsEdge = mode == "linear_onnx" || mode == "cubic";
    const float centre = centreOf(axis, position);
    std::vector<Tap> taps;
    float total = 0;
    for (auto i = static_cast<int64_t>(std::ceil(centre - reach(axis)));
         static_cast<float>(i) <= centre + reach(axis); ++i) {
      if (!repeatsEdge && (i < 0 || i >= from[axis])) continue;
      taps.push_back({std::clamp<int64_t>(i, 0, from[axis] - 1),
                      weightAt(std::abs(static_cast<float>(i) - centre) * narrowing(axis))});
      total += taps.back().weight;
    }
    std::erase_if(taps, [](const Tap& tap) { return tap.weight == 0; });
    for (Tap& tap : taps) tap.weight /= total;
    return taps;
  }
};

// One axis after another.
class Filter final : public Op {
 public:
  explicit Filter(const Resampling& resampling)
      : Op({.order = Order::LikeOperands, .effort = 4}), resampling_(resampling) {}

  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override {
    const Resampling& r = resampling_;
    Box box = result;
    for (const int64_t axis : r.axes) {
      const int64_t first = r.inside(axis, std::ceil(r.centreOf(axis, result.origin[axis]) - r.reach(axis)));
      box = box.along(axis, first,
                      r.inside(axis, r.centreOf(axis, result.end(axis) - 1) + r.reach(axis)) + 1 - first);
    }
    return box;
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    // The axes that stay make the inner loop.
    const Dims order = withAxesFirst(result.view.rank(), resampling_.axes);
    Dims shape = operands[0].view.shape.pick(order);
    std::vector<float> in = readAll<float>(operands[0].view.permute(order));
    for (size_t i = 0; i < resampling_.axes.size(); ++i) {
      const size_t axis = order[i];
      const int64_t length = result.view.shape[axis];
      const int64_t outer = shape.slice(0, i).product();
      const int64_t inner = shape.from(i + 1).product();
      std::vector<float> out(outer * length * inner);
      for (int64_t position = 0; position < length; ++position) {
        for (const Tap& tap : resampling_.tapsOf(axis, result.origin[axis] + position)) {
          for (int64_t row = 0; row < outer; ++row) {
            const float* source = &in[(row * shape[i] + tap.position - operands[0].origin[axis]) * inner];
            float* sums = &out[(row * length + position) * inner];
            for (int64_t k = 0; k < inner; ++k) sums[k] += tap.weight * source[k];
          }
        }
      }
      in = std::move(out);
      shape[i] = length;
    }
    writeAll(in, result.view.permute(order));
  }

 private:
  Resampling resampling_;
};

void readModes(const Site& site, Resampling& r) {
  const Attributes& attributes = site.attributes();
  r.mode = attributes.choice(
      "mode", {"nearest", "linear", "linear_onnx", "cubic", "bilinear_pillow", "bicubic_pillow", "area"});
  require(r.mode != "area", Problem::NotSimulated, "zesim does not interpolate by area.");
  r.antialiases = attributes.flag("antialias", false);
  if (site.node().opset == 1) {
    r.coordinates = attributes.flag("align_corners", true) ? "align_corners" : "asymmetric";
    if (r.mode == "linear") r.mode = "linear_onnx";
    return;
  }
  r.coordinates = r.mode.ends_with("pillow")
                      ? "half_pixel"
                      : attributes.choice("coordinate_transformation_mode",
                                          {"half_pixel", "pytorch_half_pixel", "asymmetric",
                                           "tf_half_pixel_for_nn", "align_corners"});
  r.rounding = attributes.choice("nearest_mode",
                                 {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "simple"});
  if (attributes.has("cube_coeff")) r.cubeCoefficient = static_cast<float>(attributes.real("cube_coeff"));
}

void readScales(const Site& site, Resampling& r) {
  for (const int64_t axis : Dims::iota(r.from.size())) {
    if (r.from[axis] == r.to[axis]) continue;
    // Positions are exact in f32 up to here.
    constexpr int64_t kLongest = 1 << 24;
    require(r.from[axis] > 0 && std::max(r.from[axis], r.to[axis]) < kLongest, Problem::NotSimulated,
            "zesim does not resample {} to {}.", r.from, r.to);
    r.axes.append(axis);
    r.scales[axis] = static_cast<float>(r.to[axis]) / static_cast<float>(r.from[axis]);
  }
  if (site.attributes().choice("shape_calculation_mode", {"sizes", "scales"}) == "sizes") return;
  const size_t input = site.node().opset == 4 ? 2 : 1;
  const std::vector<double> scales = site.reals(input);
  const Dims axes = site.inputCount() > input + 1 ? site.integers(input + 1) : Dims::iota(r.from.size());
  expect(scales.size() == axes.size(), "It has {} scales for the axes {}.", scales.size(), axes);
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t axis = checkedAxis(axes[i], r.from.size());
    expect(scales[i] > 0 &&
               std::abs(scales[i] * static_cast<double>(r.from[axis]) - static_cast<double>(r.to[axis])) < 2,
           "The scale {} does not take {} to {} on axis {}.", scales[i], r.from, r.to, axis);
    r.scales[axis] = static_cast<float>(scales[i]);
  }
}

Dims targetOf(const Site& site) {
  Dims shape = site.input(0).shape;
  const int opset = site.node().opset;
  const bool scales =
      opset > 1 && site.attributes().choice("shape_calculation_mode", {"sizes", "scales"}) == "scales";
  const size_t axesInput = opset == 4 ? 3 : 2;
  const Dims axes = opset == 1                      ? site.attributes().integers("axes")
                    : site.inputCount() > axesInput ? site.integers(axesInput)
                                                    : Dims::iota(shape.size());
  const std::vector<double> given = site.reals(scales && opset == 4 ? 2 : 1);
  expect(given.size() == axes.size(), "It has {} targets for the axes {}.", given.size(), axes);
  for (size_t i = 0; i < axes.size(); ++i) {
    int64_t& length = shape[checkedAxis(axes[i], shape.size())];
    expect(given[i] >= 0 && given[i] < INT32_MAX && length < INT32_MAX, "It cannot resample {} by {}.",
           length, given[i]);
    // As in OpenVINO, so that a scale such as 1/3 does not fall short.
    const float scale = static_cast<float>(given[i]) + 1e-6F;
    if (!scales) length = static_cast<int64_t>(given[i]);
    if (scales && given[i] != 1) length = static_cast<int64_t>(static_cast<float>(length) * scale);
  }
  return shape;
}

}  // namespace

// The target sizes are taken from the output's shape, if that states them.
OpPointer makeInterpolate(const Site& site) {
  site.expectPorts(site.node().opset == 4 ? 3 : 2, 4);
  for (const char* name : {"pads_begin", "pads_end"}) {
    require(std::ranges::none_of(site.attributes().integers(name, Dims()), std::identity()),
            Problem::NotSimulated, "zesim does not pad while it interpolates.");
  }
  Resampling resampling{.from = site.input(0).shape,
                        .to = site.resultIsOpen() ? targetOf(site) : site.result().shape};
  expect(resampling.from.size() == resampling.to.size(), "It cannot resample {} to {}.", resampling.from,
         resampling.to);
  site.expectResult({site.input(0).element, resampling.to});
  readModes(site, resampling);
  readScales(site, resampling);
  if (resampling.mode == "nearest")
    return std::make_unique<Remap>(Remap::Map{resampling.from, resampling.axes,
                                              std::bind_front(&Resampling::nearest, resampling), true});
  site.expectFloat(0);
  return std::make_unique<Filter>(resampling);
}

}  // namespace zesim::sim

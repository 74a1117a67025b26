#include "sim/graph/compute/convolve.h"

#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/depthwise_loops.h"
#include "sim/graph/compute/product_loops.h"

namespace zesim::sim {
namespace {

// Moves the first axis to the end.
View channelsLast(const View& view) {
  Dims order = Dims::iota(view.rank()).from(1);
  order.append(0);
  return view.permute(order);
}

// Writes the inputs that fall within `padded`, and zeros everywhere else.
void spreadOut(View source, View padded, const ConvolutionSteps& steps) {
  for (size_t axis = 0; axis < steps.spreads.size(); ++axis) {
    const int64_t spread = steps.spreads[axis];
    const int64_t pad = steps.padsBefore[axis];
    const int64_t first = ceilDiv(std::max<int64_t>(-pad, 0), spread);
    const int64_t end =
        std::min(source.shape[axis], ceilDiv(std::max<int64_t>(padded.shape[axis] - pad, 0), spread));
    if (first >= end) return fill(padded, 0);
    if (spread > 1) {
      fill(padded, 0);
    } else {
      fill(partAlong(padded, axis, 0, pad + first), 0);
      fill(partAlong(padded, axis, pad + end, padded.shape[axis] - pad - end), 0);
    }
    source = partAlong(source, axis, first, end - first);
    padded = partAlong(padded, axis, pad + first * spread, end - first);
    padded.strides[axis] *= spread;
  }
  copy(source, padded);
}

// For each output, the inputs under the kernel: outputs, kernel, channels.
View patchesOf(const View& image, const Dims& outputs, const Dims& kernel, const ConvolutionSteps& steps) {
  View patches{image.data, image.type, outputs};
  patches.shape.append(kernel);
  patches.shape.append(image.shape.back());
  for (const Dims* distances : {&steps.strides, &steps.dilations}) {
    for (size_t axis = 0; axis < kernel.size(); ++axis)
      patches.strides.append(image.strides[axis] * (*distances)[axis]);
  }
  patches.strides.append(1);
  return patches;
}

// The usual depthwise convolution needs no padded copy. Returns whether it is one.
bool tryDepthwise(const Multiplier& multiplier, const View& image, const View& weights, const View& product,
                  const ConvolutionSteps& steps) {
  if (steps.spreads != Dims{1, 1} || !hasAdjacentFloats(image) || !hasAdjacentFloats(product) ||
      weights.elements() == 0)
    return false;
  const float* rows = multiplier.rowsOf(weights);
  if (rows == nullptr) return false;
  const auto axis = [&](size_t i) -> DepthwiseImage::Axis {
    return {image.shape[i],     product.shape[i],    weights.shape[i], steps.strides[i],
            steps.dilations[i], steps.padsBefore[i], image.strides[i], product.strides[i]};
  };
  convolveDepthwise({image.as<float>(), product.as<float>(), rows, product.shape.back(), axis(0), axis(1)});
  return true;
}

}  // namespace

void convolve(const Multiplier& multiplier, const View& source, const View& weights, const View& destination,
              const ConvolutionSteps& steps) {
  const Dims kernel = weights.shape.from(3);
  const Dims outputs = destination.shape.from(1);
  const bool isDepthwise = weights.shape[1] == 1 && weights.shape[2] == 1;
  View image = channelsLast(source);
  const View product = channelsLast(destination);
  if (isDepthwise && tryDepthwise(multiplier, image, channelsLast(weights).select({0, 0}), product, steps))
    return;
  bool inPlace = hasAdjacentFloats(image) && (!isDepthwise || image.shape.back() % kLanes == 0);
  Dims reach = image.shape;
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    reach[axis] = (outputs[axis] - 1) * steps.strides[axis] + (kernel[axis] - 1) * steps.dilations[axis] + 1;
    inPlace = inPlace && steps.padsBefore[axis] == 0 && steps.spreads[axis] == 1 &&
              reach[axis] <= image.shape[axis];
  }
  const int64_t paddedBytes = inPlace ? 0 : (reach.product() + kLanes) * sizeOf(ElementType::F32);
  const Scratch padded(paddedBytes);
  if (!inPlace) {
    std::fill_n(reinterpret_cast<float*>(padded.data()) + reach.product(), kLanes, 0);
    spreadOut(image, View::dense(padded.data(), ElementType::F32, reach), steps);
    image = View::dense(padded.data(), ElementType::F32, reach);
  }

  const View patches = patchesOf(image, outputs, kernel, steps);
  if (isDepthwise) {
    const View byGroup = channelsLast(weights).select({0, 0});
    return multiplier.runByColumn(patches, byGroup, product);
  }
  const auto partOf = [](const View& view, int64_t group, int64_t channels) {
    return partAlong(view, view.rank() - 1, group * channels, channels);
  };
  Dims kernelFirst = Dims::iota(kernel.size() + 2).from(2);
  kernelFirst.append({1, 0});
  for (int64_t group = 0; group < weights.shape[0]; ++group) {
    multiplier.run(partOf(patches, group, weights.shape[2]), weights.select({group}).permute(kernelFirst),
                   partOf(product, group, weights.shape[1]));
  }
}

}  // namespace zesim::sim

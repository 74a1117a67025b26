#include "sim/graph/ir/device_ops.h"

#include <algorithm>
#include <array>

#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

struct DeviceOp {
  std::string_view type;
  Engine engine;
  Opsets always;  // imported by compiler 2025.04, directly or after a rewrite; 0 is an internal op
  Opsets later;   // added by compiler 2026.20
};

using enum Engine;

// Read in the compiler's front end. The engine is judged from its kernels and rewrite passes.
constexpr auto kOps = std::to_array<DeviceOp>({
    {"Abs", Shave, {1}},
    {"Acos", Shave, {1}},
    {"Acosh", Shave, {4}},
    {"AdaptiveAvgPool", Shave, {8}},
    {"AdaptiveMaxPool", Shave, {8}},
    {"Add", Dpu, {1}},
    {"Asin", Shave, {1}},
    {"Asinh", Shave, {4}},
    {"Assign", Decomposed, {3, 6}},
    {"Atan", Shave, {1}},
    {"Atanh", Shave, {4}},
    {"AvgPool", Dpu, {1, 14}, {16}},
    {"BatchNormInference", Decomposed, {5}},
    {"BatchToSpace", Shave, {2}},
    {"BitwiseAnd", Shave, {13}},
    {"BitwiseLeftShift", Shave, {}, {15}},
    {"BitwiseNot", Shave, {13}},
    {"BitwiseOr", Shave, {13}},
    {"BitwiseRightShift", Shave, {}, {15}},
    {"BitwiseXor", Shave, {13}},
    {"Broadcast", Decomposed, {3}},
    {"Bucketize", Shave, {3}},
    {"Ceiling", Shave, {1}},
    {"Clamp", Shave, {1}},
    {"Concat", Dma, {1}},
    {"Const", Dma, {1}},
    {"Convert", Shave, {1}},
    {"ConvertLike", Decomposed, {1}},
    {"Convolution", Dpu, {1}},
    {"ConvolutionBackpropData", Dpu, {1}},
    {"Cos", Shave, {1}},
    {"Cosh", Shave, {1}},
    {"CTCGreedyDecoder", Shave, {1}},
    {"CTCGreedyDecoderSeqLen", Shave, {6}},
    {"CumSum", Shave, {3}},
    {"DeformableConvolution", Shave, {8}},
    {"DeformablePSROIPooling", Unknown, {1}},
    {"DepthToSpace", Dma, {1}},
    {"DetectionOutput", Decomposed, {1, 8}},
    {"DFT", Shave, {7}},
    {"Divide", Shave, {1}},
    {"Einsum", Decomposed, {7}},
    {"Elu", Shave, {1}},
    {"EmbeddingBagOffsetsSum", Shave, {3}},
    {"EmbeddingBagPackedSum", Shave, {3}},
    {"EmbeddingSegmentsSum", Shave, {3}},
    {"Equal", Shave, {1}},
    {"Erf", Shave, {1}},
    {"Exp", Shave, {1}},
    {"ExperimentalDetectronROIFeatureExtractor", Shave, {}, {6}},
    {"ExtractImagePatches", Shave, {3}},
    {"Eye", Shave, {9}},
    {"FakeConvert", Unknown, {13}},
    {"FakeQuantize", Decomposed, {1}},
    {"FlashAttentionTile", Unknown, {}, {0}},
    {"Floor", Shave, {1}},
    {"FloorMod", Shave, {1}},
    {"Gather", Shave, {1, 7, 8}},
    {"GatherElements", Shave, {6}},
    {"GatherND", Shave, {8}},
    {"GatherTree", Shave, {1}},
    {"Gelu", Shave, {2, 7}},
    {"Greater", Shave, {1}},
    {"GreaterEqual", Shave, {1}},
    {"GridSample", Shave, {9}},
    {"GRN", Decomposed, {1}},
    {"GroupConvolution", Dpu, {1}},
    {"GroupConvolutionBackpropData", Dpu, {1}},
    {"GroupNormalization", Decomposed, {12}},
    {"GroupQueryAttention", Decomposed, {}, {0}},
    {"GRUCell", Decomposed, {3}},
    {"GRUSequence", Decomposed, {5}},
    {"HardSigmoid", Shave, {1}},
    {"HSigmoid", Shave, {5}},
    {"HSwish", Shave, {4}},
    {"I420toBGR", Shave, {8}},
    {"I420toRGB", Shave, {8}},
    {"Identity", Decomposed, {}, {16}},
    {"IDFT", Shave, {7}},
    {"If", Decomposed, {8}},
    {"Interpolate", Shave, {1, 4, 11}},
    {"Inverse", Shave, {14}},
    {"IRDFT", Shave, {9}},
    {"IsFinite", Shave, {}, {10}},
    {"IsInf", Shave, {}, {10}},
    {"IsNaN", Decomposed, {}, {10}},
    {"ISTFT", Decomposed, {}, {16}},
    {"Less", Shave, {1}},
    {"LessEqual", Shave, {1}},
    {"Log", Shave, {1}},
    {"LogicalAnd", Shave, {1}},
    {"LogicalNot", Shave, {1}},
    {"LogicalOr", Shave, {1}},
    {"LogicalXor", Shave, {1, 2}},
    {"LogSoftmax", Shave, {5}},
    {"Loop", Decomposed, {5}},
    {"LRN", Shave, {1}},
    {"LSTMCell", Decomposed, {1, 4}},
    {"LSTMSequence", Decomposed, {5}},
    {"MatMul", Dpu, {1}},
    {"Maximum", Shave, {1}},
    {"MaxPool", Dpu, {1, 8, 14}, {14}},
    {"Minimum", Shave, {1}},
    {"Mish", Shave, {4}},
    {"Mod", Shave, {1}},
    {"Multiply", Shave, {1}},
    {"MVN", Shave, {2, 4, 6}},
    {"Negative", Shave, {1}},
    {"NonMaxSuppression", Shave, {1, 3, 4, 5, 9}},
    {"NonMaxSuppressionIEInternal", Shave, {0}},
    {"NonZero", Shave, {3}},
    {"NormalizeL2", Shave, {1}},
    {"NotEqual", Shave, {1}},
    {"NV12toBGR", Shave, {8}},
    {"NV12toRGB", Shave, {8}},
    {"OneHot", Shave, {1}, {16}},
    {"Pad", Dma, {1, 12}},
    {"Power", Shave, {1}},
    {"PReLU", Shave, {1}},
    {"Proposal", Shave, {4}},
    {"PSROIPooling", Shave, {1}},
    {"RandomUniform", Shave, {8}},
    {"Range", Shave, {4}},
    {"RDFT", Shave, {9}},
    {"ReadValue", Decomposed, {3, 6}},
    {"ReduceL1", Shave, {4}},
    {"ReduceL2", Shave, {4}},
    {"ReduceLogicalAnd", Shave, {1}},
    {"ReduceLogicalOr", Shave, {1}},
    {"ReduceMax", Dpu, {1}},
    {"ReduceMean", Dpu, {1}},
    {"ReduceMin", Dpu, {1}},
    {"ReduceProd", Shave, {1}},
    {"ReduceSum", Dpu, {1}},
    {"RegionYolo", Shave, {1}},
    {"ReLU", Dpu, {1}},
    {"ReorgYolo", Shave, {2}},
    {"Reshape", Dma, {1}},
    {"Reverse", Shave, {1}},
    {"ReverseSequence", Shave, {1}},
    {"RMS", Shave, {0}},
    {"ROIAlign", Shave, {9}},
    {"ROIPooling", Shave, {2}},
    {"Roll", Shave, {7}},
    {"RoPE", Shave, {}, {0}},
    {"Round", Shave, {5}},
    {"ScaledDotProductAttention", Decomposed, {13}, {13}},
    {"ScatterElementsUpdate", Shave, {3, 12}},
    {"ScatterNDUpdate", Shave, {4}},
    {"ScatterUpdate", Shave, {3}},
    {"Select", Shave, {1}},
    {"Selu", Shave, {1}},
    {"ShapeOf", Shave, {1, 3}},
    {"ShuffleChannels", Decomposed, {1}},
    {"Sigmoid", Shave, {1}},
    {"Sign", Shave, {1}},
    {"Sin", Shave, {1}},
    {"Sinh", Shave, {1}},
    {"Slice", Decomposed, {8}},
    {"SoftMax", Shave, {1, 8}},
    {"SoftPlus", Shave, {4}},
    {"SoftSign", Shave, {}, {9}},
    {"SpaceToBatch", Shave, {2}},
    {"SpaceToDepth", Dma, {1}},
    {"Split", Dma, {1}},
    {"Sqrt", Shave, {1}},
    {"SquaredDifference", Shave, {1}},
    {"Squeeze", Dma, {1}},
    {"STFT", Decomposed, {}, {15}},
    {"StridedSlice", Dma, {1}},
    {"Subtract", Dpu, {1}},
    {"Swish", Shave, {4}},
    {"Tan", Shave, {1}},
    {"Tanh", Shave, {1}},
    {"TensorIterator", Decomposed, {1}},
    {"Tile", Dma, {1}},
    {"TopK", Shave, {1, 3, 11}},
    {"Transpose", Dpu, {1}},
    {"Unsqueeze", Dma, {1}},
    {"VariadicSplit", Decomposed, {1}, {1}},
});

const DeviceOp* findOp(std::string_view type) {
  const auto* found = std::ranges::find(kOps, type, &DeviceOp::type);
  return found == kOps.end() ? nullptr : found;
}

}  // namespace

LayerLabel canonical(LayerLabel label) {
  constexpr int kNewestKnownOpset = 16;
  const auto* op = std::ranges::find_if(
      kOps, [&](const DeviceOp& known) { return equalIgnoringCase(known.type, label.type); });
  if (op == kOps.end()) return label;
  label.type = op->type;
  // Squeeze-15 and ScatterNDUpdate-15 are missing from the table, and must not pass for the older versions in
  // it.
  const Opsets unlisted = label.type == "Squeeze" || label.type == "ScatterNDUpdate" ? Opsets{15} : Opsets{};
  for (int opset = label.opset; opset > 0 && opset <= kNewestKnownOpset; --opset) {
    if (!op->always.contains(opset) && !op->later.contains(opset) && !unlisted.contains(opset)) continue;
    label.opset = opset;
    break;
  }
  return label;
}

bool deviceAccepts(const LayerLabel& label, const Profile& profile) {
  if (label.type == "Parameter" || label.type == "Result") return true;
  if (opName(label) == "MaxPool-14") return profile.has(Feature::Opset14);
  const DeviceOp* op = findOp(label.type);
  return op != nullptr && (op->always.contains(label.opset) ||
                           (profile.has(Feature::LaterOps) && op->later.contains(label.opset)));
}

bool isDeviceOp(std::string_view type) { return findOp(type) != nullptr; }

bool isUnlistedVersion(const LayerLabel& label) {
  const DeviceOp* op = findOp(label.type);
  return op != nullptr && !op->always.contains(label.opset) && !op->later.contains(label.opset);
}

std::string_view nameOf(Engine engine) {
  return std::array{"DPU", "SHAVE", "DMA", "several", "unknown"}[static_cast<size_t>(engine)];
}

std::vector<std::string_view> deviceOpTypes() {
  std::vector<std::string_view> types;
  std::ranges::transform(kOps, std::back_inserter(types), &DeviceOp::type);
  return types;
}

Engine engineOf(std::string_view type) {
  const DeviceOp* op = findOp(type);
  return op == nullptr ? Unknown : op->engine;
}

bool multipliesIntegers(const Node& node) {
  const bool multiplies = node.type == "MatMul" || node.type == "Convolution" ||
                          node.type == "GroupConvolution" || node.type.ends_with("ConvolutionBackpropData");
  if (!multiplies || node.inputs.size() < 2 || node.outputs.size() != 1) return false;
  const ElementType type = node.outputs[0].type.element;
  return !isFloat(type) && !isPacked(type);
}

}  // namespace zesim::sim

// Measured on compilers 7.26, 7.29, 8.1 and 8.5, and assumed for the older ones.
#include "sim/graph/judge/rules/type_rules.h"

#include <fmt/ranges.h>

#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

struct TypeRule {
  std::string_view ops;    // with ":" and the compiler's own name for the op, where that differs
  std::string_view takes;  // besides f16, f32 and f64
  Versions versions;
  size_t input = 0;
  std::string_view crash;  // what the compiler says as it aborts; empty if it only refuses
  bool fixesRank = false;
};

constexpr Versions kUpTo726 = {{}, {7, 26}};
constexpr Versions kUpTo729 = {{}, {7, 29}};
constexpr Versions kUpTo81 = {{}, {8, 1}};
constexpr std::string_view kWide = "i32 i64";
constexpr std::string_view kArithmetic = "i32 i64 u8 u16 u32 u64";

// The first row that names the op and the version counts.
constexpr auto kTypeRules = std::to_array<TypeRule>({
    {"Floor", "", kUpTo726},
    {"LessEqual", kWide, kUpTo726},
    {"Select", kWide, kUpTo726, 1},
    {"Equal Greater Less NotEqual", kWide, kUpTo729},
    {"Abs ReLU Sign", "", kUpTo81},
    {"GreaterEqual", kWide, kUpTo81},
    {"Select", "i16 i32 i64", kUpTo81, 1},
    {"Multiply Negative:Multiply Subtract", kArithmetic, kUpTo81},
    {"Acos Acosh AdaptiveAvgPool AdaptiveMaxPool Asin Asinh Atan Atanh Ceiling Cos Cosh Elu "
     "EmbeddingBagPackedSum Erf "
     "Exp FakeQuantize GRN HardSigmoid HSigmoid HSwish Log LogSoftmax LRN LSTMCell PReLU:PRelu Round "
     "Sigmoid Sin Sinh SoftMax Sqrt Tan Tanh",
     ""},
    {"GRUSequence ShuffleChannels", "", {}, 0, "", true},
    {"Interpolate", "u8"},
    {"Convolution GroupConvolution MatMul", "i32"},
    {"Floor OneHot SquaredDifference:SquaredDiff", kWide},
    {"Equal Greater GreaterEqual Less LessEqual LogicalNot NonZero NotEqual", "i32 i64 boolean"},
    {"Select", "i16 i32 i64 boolean", {}, 1},
    {"AvgPool MaxPool", "i8 u8 i32 i64"},
    {"Add Divide Power", kArithmetic},
    {"DepthToSpace", "u8", {}, 0, "DepthToSpace only support FP16, FP32, U8, quant data type"},
    {"SpaceToDepth", "u8", {}, 0, "SpaceToDepth only supports FP16, FP32, U8 or Quantized input data type"},
    {"ReverseSequence",
     "i8 u8 boolean",
     {},
     0,
     "Reverse Sequence only support FP16, FP32, INT8 (I8/U8/SI8) data type"},
    {"ConvolutionBackpropData GroupConvolutionBackpropData", "", {{7, 26}}, 0, "Unhandled page fault"},
});

// OpenVINO's general passes remove x + 0 and x * 1 before the compiler sees them.
bool changesNothing(const Subject& layer) {
  const std::string& type = layer.node.type;
  const bool adds = type == "Add" || type == "Subtract";
  const bool commutes = type == "Add" || type == "Multiply";
  const auto isNeutral = [&](size_t input) {
    return layer.isAll(input, adds ? 0 : 1) && layer.shape(1 - input) == layer.resultShape();
  };
  return (adds || commutes || type == "Divide") && (isNeutral(1) || (commutes && isNeutral(0)));
}

struct OpTypes {
  const TypeRule* rule;
  std::string compilersName;
  std::vector<std::string> takes;
};

// Never destroyed, since calls may come from exit handlers.
const std::multimap<std::string, OpTypes>& typeRulesByOp() {
  static const auto& rules = *[] {
    auto* byOp = new std::multimap<std::string, OpTypes>;
    for (const TypeRule& rule : kTypeRules) {
      for (const std::string& op : split(rule.ops, ' ')) {
        const std::vector<std::string> names = split(op, ':');
        byOp->emplace(names.front(),
                      OpTypes{&rule, names.back(), split(fmt::format("f16 f32 f64 {}", rule.takes), ' ')});
      }
    }
    return byOp;
  }();
  return rules;
}

}  // namespace

std::optional<Judgement> judgeTypes(const Subject& layer, const Version& compiler) {
  const auto [first, last] = typeRulesByOp().equal_range(layer.node.type);
  const auto found = std::find_if(
      first, last, [&](const auto& row) { return row.second.rule->versions.contains(compiler); });
  if (found == last) return std::nullopt;
  const auto& [rule, name, takes] = found->second;
  const std::optional<ElementType> given = layer.element(rule->input);
  if (!given || std::ranges::count(takes, nameOf(*given)) > 0 || changesNothing(layer)) return std::nullopt;
  const bool crashes = !rule->crash.empty();
  return objection(layer.node, crashes ? Judgement::Outcome::Crashed : Judgement::Outcome::Refused,
                   crashes ? std::string(rule->crash)
                           : fmt::format("'IE.{}' op operand #{} must be{}", name, rule->input,
                                         rule->fixesRank ? "" : " ranked tensor"),
                   fmt::format("is given {}, and takes only {}", nameOf(*given), fmt::join(takes, ", ")),
                   "Convert to one of those before it, and back after it.");
}

}  // namespace zesim::sim

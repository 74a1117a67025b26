#include <fmt/format.h>

#include <random>
#include <regex>

#include "tests/contract/npu.h"

namespace zesim::test {
namespace {

class BadInput : public Npu {
 protected:
  void expectRefusal(const Creation& creation, ze_result_t result, const std::string& cause) {
    EXPECT_EQ(creation.result, result) << creation.log;
    EXPECT_THAT(creation.log, HasSubstr(cause));
  }
  void expectUnreadable(const std::string& text, const std::string& cause, const std::string& weights = "") {
    expectRefusal(create(container(text, weights)), ZE_RESULT_ERROR_UNKNOWN, cause);
  }
  void expectNotSimulated(const Creation& creation, const std::string& cause) {
    expectRefusal(creation, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "not simulated");
    EXPECT_THAT(findings(), ElementsAre(AllOf(HasSubstr("not-simulated: "), HasSubstr(cause))));
  }

  std::string xml = addition().xml();
};

// Uses most ops, so that damage can land on any kind of attribute.
Ir everyKindOfOp() {
  Ir ir;
  const std::string sliding = R"(strides="1,1" pads_begin="1,1" pads_end="1,1" dilations="1,1" kernel="3,3")";
  auto x = ir.parameter("x", "f32", {1, 2, 4, 4});
  x = ir.op("conv", "Convolution", {x, ir.constant("f32", {2, 2, 3, 3}, std::vector<float>(36))}, x.shape,
            sliding);
  x = ir.op("pool", "MaxPool", {x}, x.shape, sliding);
  x = ir.op("attend", "ScaledDotProductAttention-13", {x, x, x}, x.shape);
  x = ir.op("join", "Concat", {x, x}, {1, 4, 4, 4}, R"(axis="1")");
  x = ir.op("turn", "Transpose", {x, ir.integers({0, 2, 3, 1})}, x.shape);
  x = ir.op("cut", "Slice-8", {x, ir.integers({3}), ir.integers({0}), ir.integers({-2}), ir.integers({1})},
            {1, 2, 4, 4});
  x = ir.op("norm", "MVN-6", {x, ir.integers({3})}, x.shape, R"(eps="1" normalize_variance="true")");
  x = ir.op("mean", "ReduceMean", {x, ir.integers({1})}, {1, 4, 4});
  x = ir.op("pick", "Gather-8", {x, ir.integers({1, 0}), ir.integers({1})}, {1, 2, 4}, R"(batch_dims="0")");
  x = ir.op("flat", "Reshape", {x, ir.integers({2, -1})}, {2, 4}, R"(special_zero="true")");
  x = ir.op("dense", "MatMul", {x, ir.constant("f32", {4, 3}, std::vector<float>(12))}, {2, 3});
  x = ir.op("grow", "Unsqueeze", {x, ir.integers({1})}, {2, 1, 3});
  ir.result("out", ir.op("sum", "Add", {x, x}, x.shape));
  return ir;
}

TEST_F(BadInput, N2_AContainerCutAnywhereIsRefused) {
  const std::string whole = container(xml, "weights");
  for (size_t size = 1; size < whole.size(); size += size < 30 || size + 30 > whole.size() ? 1 : 97) {
    expectRefusal(create(whole.substr(0, size)), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "truncated");
  }
  expectRefusal(create(std::string(whole).replace(8, 8, 8, '\xff')), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                "truncated");
  expectRefusal(create(std::string(whole).replace(2, 1, 1, '\1')), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                "version 7.1,");
  expectRefusal(create(container("")), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "empty");
}

TEST_F(BadInput, G1_G5_FormatAndOptions) {
  expectRefusal(create(container(xml), "", GraphFormat{3}), ZE_RESULT_ERROR_INVALID_ARGUMENT, "format 3");
  expectRefusal(create(container(xml), R"(--config NPU_FAST="YES")"), ZE_RESULT_ERROR_INVALID_ARGUMENT,
                "NPU_FAST");
  expectRefusal(create(container(xml), R"(--config NPU_TILES="many")"), ZE_RESULT_ERROR_INVALID_ARGUMENT,
                "NPU_TILES");
}

TEST_F(BadInput, MalformedXml) {
  expectUnreadable(replaced(xml, "</layers>", "</layer>"), "on line 7");
  expectUnreadable("<html/>", "not an OpenVINO IR");
  expectUnreadable(replaced(xml, R"(id="1" name)", R"(id="0" name)"), "Another layer has its id");
  expectUnreadable(replaced(xml, "2,3,4", "2,three,4"), "'three' is not a dimension");
  expectUnreadable(replaced(xml, "f16", "f17"), "'f17' is not an element type");
}

TEST_F(BadInput, AnOpMayBeNamedByAnyOpsetThatHasIt) {
  const auto named = [&](const std::string& label) {
    return create(container(replaced(xml, R"("Add" version="opset1")", label)));
  };
  EXPECT_OK(named(R"("add" version="opset13")").result);
  expectNotSimulated(named(R"("NormalizeL2" version="opset5")"), "NormalizeL2-1");
}

TEST_F(BadInput, ACycleOrADanglingEdge) {
  const std::string edge = R"(<edge from-layer="1" from-port="0" to-layer="2" to-port="1"/>)";
  expectUnreadable(replaced(xml, R"(from-layer="1" from-port="0")", R"(from-layer="2" from-port="2")"),
                   "cycle through layer 'sum'");
  expectUnreadable(replaced(xml, R"(from-layer="1")", R"(from-layer="9")"),
                   "dangling edge starts at layer id 9");
  expectUnreadable(replaced(xml, R"(to-port="1")", R"(to-port="5")"),
                   "dangling edge ends at port 5 of layer 'sum'");
  const std::string withOutput = replaced(xml, "</input></layer>\n</layers>",
                                          R"(</input><output><port id="1"/></output></layer></layers>)");
  expectUnreadable(replaced(withOutput, R"(from-layer="1" from-port="0")", R"(from-layer="3" from-port="1")"),
                   "of layer 'out'");
  expectUnreadable(replaced(xml, edge, ""), "No edge ends at input 1 of layer 'sum'");
  expectUnreadable(replaced(xml, edge, edge + edge), "Two edges");
}

TEST_F(BadInput, AConstantOutsideTheWeights) {
  Ir ir;
  ir.result("out", ir.integers({1, 2}));
  EXPECT_OK(create(container(ir.xml(), ir.weights())).result);
  expectUnreadable(ir.xml(), "outside the weights, which have 15", ir.weights().substr(1));
  expectUnreadable(replaced(ir.xml(), R"(offset="0")", R"(offset="9223372036854775807")"),
                   "outside the weights", ir.weights());
  expectUnreadable(replaced(ir.xml(), R"(size="16")", R"(size="8")"), "needs 16", ir.weights());
}

TEST_F(BadInput, DimensionsThatContradictTheOp) {
  const auto with = [](const std::string& op, const Shape& second, const Shape& result) {
    Ir ir;
    const auto a = ir.parameter("a", "f16", {2, 3});
    ir.result("out", ir.op("culprit", op, {a, ir.parameter("b", "f16", second)}, result, R"(axis="0")"));
    return ir.xml();
  };
  expectUnreadable(with("Add", {2, 4}, {2, 4}),
                   "Layer 'culprit' (Add-1): The dimensions [2, 3] and [2, 4] do not broadcast");
  expectUnreadable(with("Add", {2, 3}, {2, 30}), "says f16[2, 30]");
  expectUnreadable(with("MatMul", {2, 3}, {2, 3}), "cannot be multiplied");
  expectUnreadable(with("Concat", {2, 4}, {4, 4}), "differ beyond axis 0");
  expectUnreadable(with("ReLU", {2, 3}, {2, 3}), "It has 2 inputs");
}

TEST_F(BadInput, AHugeTensorIsRefusedWithoutAllocating) {
  Ir ir;
  const auto column = ir.constant("f32", {500'000, 1}, std::vector<float>(500'000));
  const auto row = ir.op("row", "Transpose", {column, ir.integers({1, 0})}, {1, 500'000});
  ir.result("out", ir.op("table", "Add", {column, row}, {500'000, 500'000}));
  expectRefusal(create(container(ir.xml(), ir.weights())), ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "'table'");
  expectRefusal(create(container(addition("f16", {1 << 30, 1 << 30, 1 << 30}).xml())),
                ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "elements");
}

TEST_F(BadInput, ALongChainDoesNotOverflowTheStack) {
  Ir ir;
  auto x = ir.parameter("x", "f16", {1});
  for (int i = 0; i < 20'000; ++i) x = ir.op("link", "ReLU", {x}, {1});
  ir.result("out", x);
  EXPECT_OK(create(container(ir.xml())).result);
}

TEST_F(BadInput, WhatZesimLacksIsNotBlamedOnTheDevice) {
  expectNotSimulated(
      create(container(replaced(xml, R"("Add" version="opset1")", R"("Roll" version="opset7")"))),
      "Roll-7 (layer 'sum')");
  Ir uneven;
  const Ir::Port x = uneven.bounded("x", "f16", {2}, {7});
  uneven.result("out", uneven.op("pairs", "Reshape", {x, uneven.integers({-1, 2})}, {-1, 2},
                                 R"(special_zero="false")"));
  expectNotSimulated(create(container(uneven.xml(), uneven.weights())), "every shape at its upper bound");
  expectNotSimulated(create("\177ELF and so on", "", GraphFormat::Native), "ELF");
}

TEST_F(BadInput, G2_G3_ADamagedNativeBinary) {
  const std::string binary = nativeBinary(compile(everyKindOfOp()));
  const auto load = [&](const std::string& bytes) { return create(bytes, "", GraphFormat::Native); };
  expectRefusal(load(container(xml)), ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "magic");
  for (const size_t size : {size_t{8}, size_t{100}, binary.size() - 1}) {
    expectRefusal(load(binary.substr(0, size)), ZE_RESULT_ERROR_INVALID_ARGUMENT, "truncated");
  }
  for (size_t position = 0; position < binary.size(); position += position < 64 ? 1 : 101) {
    std::string damaged = binary;
    damaged[position] ^= 0x10;
    const Creation creation = load(damaged);
    EXPECT_THAT(creation.result,
                ::testing::AnyOf(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, ZE_RESULT_ERROR_INVALID_ARGUMENT))
        << position;
    EXPECT_THAT(creation.log, HasSubstr("native binary"));
  }
}

// Each round changes one number in the XML, or one word of the weights. What still compiles must also run.
TEST_F(BadInput, NoSingleWrongNumberCrashes) {
  const Ir ir = everyKindOfOp();
  const std::string whole = ir.xml();
  const std::regex number("-?[0-9]+");
  const std::vector<std::smatch> numbers(std::sregex_iterator(whole.begin(), whole.end(), number), {});
  const std::array<int64_t, 10> values = {0, 1, 2, 3, -2, 7, 1 << 20, INT32_MAX, INT64_MAX, INT64_MIN};
  void* input = allocateBytes(4096);
  void* output = allocateBytes(4096);
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = whole;
    std::string weights = ir.weights();
    const int64_t value = values[random() % values.size()];
    if (const std::smatch& match = numbers[random() % numbers.size()]; round % 4 != 0) {
      text.replace(match.position(), match.length(), std::to_string(value));
    } else {
      weights.replace(random() % (weights.size() / 8) * 8, 8, reinterpret_cast<const char*>(&value), 8);
    }
    const Creation creation = create(container(text, weights));
    if (creation.result != ZE_RESULT_SUCCESS) {
      ASSERT_THAT(creation.log, ::testing::Not(::testing::AnyOf(IsEmpty(), HasSubstr("itself failed"))))
          << text;
      ++refused;
      continue;
    }
    bind(creation.graph, {input, output});
    ASSERT_EQ(execute(creation.graph), ZE_RESULT_SUCCESS) << text;
  }
  EXPECT_THAT(refused, AllOf(::testing::Gt(1000), ::testing::Lt(2900)));
  EXPECT_THAT(findings(),
              ::testing::Each(::testing::AnyOf(HasSubstr("not-simulated"), HasSubstr("fp16-range"),
                                               HasSubstr("index-out-of-range"), HasSubstr("integer-range"))));
}

}  // namespace
}  // namespace zesim::test

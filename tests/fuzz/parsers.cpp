#include "tests/fuzz/parsers.h"

#include <algorithm>
#include <cstring>

#include "sim/core/system/files.h"
#include "sim/driver/calls/faults.h"
#include "sim/graph/exec/program.h"
#include "sim/graph/ir/xml_reader.h"
#include "sim/graph/judge/rules/apply.h"
#include "sim/graph/plan/planner.h"
#include "sim/npu/graphs/native_binary.h"
#include "tools/scenario/scenario.h"
#include "tools/scenario/sweep.h"

namespace zesim::fuzz {
namespace {

using namespace sim;

Bytes bytesOf(std::string_view text) { return std::as_bytes(std::span(text)); }

template <typename... Refusal, typename Work>
bool accepts(Work work) try {
  work();
  return true;
} catch (const std::exception& error) {
  if ((... || (dynamic_cast<const Refusal*>(&error) != nullptr))) return false;
  throw;
}

// Planning trusts what the reader has checked, and running trusts both.
void planAndRun(const ModelFiles& files, std::string_view flags) {
  constexpr int64_t kSmall = 4096;
  const sim::Model model = readModel(files.xml, files.weights);
  const bool isSmall = std::ranges::all_of(model.nodes, [](const Node& node) {
    return std::ranges::all_of(node.outputs,
                               [](const sim::Port& port) { return port.type.shape.product() <= kSmall; });
  });
  const auto options = sim::CompileOptions::parse(flags, Settings::parse({.noDelegate = "1"}));
  applyRules(model, options, options.profile.release->compiler);
  Plan plan = makePlan(model, options);
  if (!plan.refusals.empty()) return (void)judgeTiling(plan);
  const Program program(std::move(plan));
  if (!isSmall) return;
  std::vector<std::vector<std::byte>> memory;
  std::vector<sim::View> views;
  for (const sim::Argument& argument : program.plan().arguments) {
    const TensorType type = argument.type.stored();
    views.push_back(sim::View::dense(memory.emplace_back(type.bytes() + 1, std::byte{1}).data(), type.element,
                                     type.shape));
  }
  program.run(views);
}

// A container, or for the sake of mutations that change a length: the XML, a zero byte and the weights.
bool model(std::string_view input) {
  const size_t end = std::min(input.find('\0'), input.size());
  const std::vector<std::byte> weights(bytesOf(input).begin() + std::min(end + 1, input.size()),
                                       bytesOf(input).end());
  return accepts<sim::Error>([&] {
    planAndRun(input.starts_with('<') ? ModelFiles{bytesOf(input.substr(0, end)), weights}
                                      : openContainer(bytesOf(input), findProfile().release->compiler),
               "");
  });
}

bool buildFlags(std::string_view input) {
  static const zesim::Model sum = [] {
    ModelBuilder ir;
    ir.output("out", ir.layer("sum", "Add", {ir.input("a", f16, {1, 2, 3, 4}), ir.input("b", f16, {4})},
                              {1, 2, 3, 4}));
    return ir.build();
  }();
  return accepts<sim::Error>([&] { planAndRun({bytesOf(sum.xml), {}}, input); });
}

bool nativeBinary(std::string_view input) {
  return accepts<sim::Error>([&] {
    // Hardly a mutation would get past the checksum.
    std::string sealed(input);
    NativeBinary::seal(std::as_writable_bytes(std::span(sealed)));
    const NativeBinary binary = NativeBinary::read(bytesOf(sealed), Problem::BadBinary);
    planAndRun(binary.contents().model, binary.contents().buildFlags);
  });
}

bool scenarioFile(std::string_view input) {
  static const TemporaryFolder folder;
  sim::writeFile(folder.path() / "case.toml", input);
  return accepts<scenario::Mistake>([&] {
    const scenario::Sweep sweep(scenario::Field::parse(folder.path() / "case.toml"));
    for (size_t i = 0; i < std::min<size_t>(sweep.size(), 2); ++i) scenario::Scenario::read(sweep.rootOf(i));
  });
}

// The faults, and on a second line the views.
bool options(std::string_view input) {
  const size_t end = std::min(input.find('\n'), input.size());
  const bool faults = accepts<sim::Error>([&] { Fault::parseList(input.substr(0, end)); });
  return accepts<sim::Error>([&] { DeclaredView::parseList(input.substr(end)); }) && faults;
}

}  // namespace

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> all = {
#ifdef ZESIM_READS_SPIRV
      {"spirv", spirvModule},
#endif
      {"model", model},           {"flags", buildFlags}, {"binary", nativeBinary},
      {"scenario", scenarioFile}, {"options", options}};
  return all;
}

}  // namespace zesim::fuzz

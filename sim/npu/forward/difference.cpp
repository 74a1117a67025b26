#include "sim/npu/forward/difference.h"

#include <toml++/toml.h>
#include <sstream>

#include "sim/core/system/files.h"
#include "sim/core/tensor/byte_set.h"
#include "sim/core/tensor/npy.h"
#include "sim/core/text/hash.h"
#include "sim/graph/compute/copy.h"
#include "sim/npu/forward/real_graph.h"
#include "sim/npu/graphs/dump.h"

namespace zesim::sim {
namespace {

toml::array arrayOf(const Dims& values) {
  toml::array array;
  for (const int64_t value : values) array.push_back(value);
  return array;
}

// Returns the file's name.
std::string saveValues(const std::filesystem::path& folder, std::string name, const View& view) {
  // NumPy has no bf16.
  const ElementType type = view.type == ElementType::BF16 ? ElementType::F32 : view.type;
  std::string bytes(view.elements() * sizeOf(type), '\0');
  copy(view, View::dense(bytes.data(), type, view.shape));
  writeFile(folder / name, toNpy(type, {view.shape.begin(), view.shape.end()}, bytes));
  return name;
}

toml::table describeRun(const std::filesystem::path& folder, const Command& command,
                        const std::vector<View>& fromDevice, double tolerance) {
  const RunGraph& graph = *command.as<RunGraph>();
  toml::array strided;
  toml::table buffers;
  toml::table bindings;
  toml::table expected;
  for (size_t i = 0; i < command.accesses.size(); ++i) {
    const GraphSignature::Argument& argument = graph.signature->arguments[i];
    const View& view = command.accesses[i].view;
    const View span =
        View::dense(view.data, view.type, {static_cast<int64_t>(spanOf(view).size()) / sizeOf(view.type)});
    const std::string name = fmt::format("argument{}", i);
    toml::table buffer{{"type", nameOf(view.type)}, {"shape", arrayOf(span.shape)}, {"values", 0}};
    if (argument.isInput) {
      buffer.insert_or_assign("values", saveValues(folder, name + ".npy", span));
    } else {
      expected.insert(argument.name, saveValues(folder, name + "-simulator.npy", view));
      if (fromDevice[i].data != nullptr) saveValues(folder, name + "-device.npy", fromDevice[i]);
    }
    if (!graph.given[i].strides.empty()) strided.push_back(argument.name);
    buffers.insert(name, std::move(buffer));
    bindings.insert(
        argument.name,
        toml::table{{"buffer", name}, {"shape", arrayOf(view.shape)}, {"strides", arrayOf(view.strides)}});
  }
  return toml::table{{"version", 1},
                     {"title", fmt::format("The device and the simulator differ on {}", *command.title)},
                     {"source", fmt::format("{}. Build flags: {}", graph.payload->shadow->machine,
                                            graph.payload->graph->contents().buildFlags)},
                     {"model", toml::table{{"file", "model.xml"}, {"strided", std::move(strided)}}},
                     {"buffers", std::move(buffers)},
                     {"bind", std::move(bindings)},
                     {"expect", toml::table{{"values", std::move(expected)}, {"tolerance", tolerance}}}};
}

}  // namespace

void saveDifference(const std::filesystem::path& dumpFolder, const Command& graph,
                    const std::vector<View>& fromDevice, double tolerance) {
  const ModelFiles model = graph.as<RunGraph>()->payload->graph->contents().model;
  const auto folder = dumpFolder / ("difference-" + hashText({model.xml, model.weights}));
  saveForDump("A difference", [&] {
    if (!create_directories(folder)) return;
    replaceFile(folder / "model.xml", model.xml);
    replaceFile(folder / "model.bin", model.weights);
    std::ostringstream text;
    text << describeRun(folder, graph, fromDevice, tolerance) << '\n';
    writeFile(folder / "scenario.toml", text.str());
  });
}

}  // namespace zesim::sim

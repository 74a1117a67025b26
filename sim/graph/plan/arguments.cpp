#include "sim/graph/plan/arguments.h"

namespace zesim::sim {
namespace {

constexpr auto kRowMajorLayouts =
    std::to_array<std::string_view>({"**SCALAR**", "C", "NC", "CHW", "NCHW", "NCDHW"});
constexpr auto kPermutedLayouts = std::to_array<std::string_view>({"HWC", "NHWC", "NDHWC"});

// Rules N5 and N6.
void applyIoFlags(const BuildFlags::Side& flags, const std::string& key, Argument& argument) {
  if (const auto precision = flags.precisions.find(key); precision != flags.precisions.end()) {
    const std::string& name = precision->second;
    const auto type = parseElementType(name);
    if (!type) {
      fail(isUnsimulatedType(name) ? Problem::NotSimulated : Problem::BadOption,
           "{} cannot have the precision {}.", toString(argument), name);
    }
    argument.type.element = *type;
  }
  if (const auto layout = flags.layouts.find(key); layout != flags.layouts.end()) {
    const std::string& name = layout->second;
    require(std::ranges::count(kPermutedLayouts, name) == 0, Problem::NotSimulated,
            "{} is given the layout {}, but zesim keeps arguments in the model's order.", toString(argument),
            name);
    require(std::ranges::count(kRowMajorLayouts, name) > 0 || name.find_first_of("?.") != std::string::npos,
            Problem::BadOption, "{} cannot have the layout {}.", toString(argument), name);
  }
}

// Rule S1.
bool isNamedIn(const std::vector<std::string>& list, const Argument& argument) {
  return std::ranges::any_of(list, [&](const std::string& name) {
    return name == argument.name || name == argument.friendlyName ||
           std::ranges::count(argument.tensorNames, name) > 0;
  });
}

}  // namespace

std::vector<Argument> findArguments(const Model& model, const CompileOptions& options) {
  std::vector<Argument> arguments;
  const auto add = [&](bool isInput, size_t position, const Node& node, const Source& source) {
    const Node& producer = model.nodes[source.node];
    const Port& port = model.port(source);
    // An output takes the name of the layer that makes it.
    Argument argument{.isInput = isInput,
                      .name = producer.outputs.size() > 1 ? fmt::format("{}.{}", producer.name, source.output)
                                                          : producer.name,
                      .friendlyName = node.name,
                      .tensorNames = node.resultNames.empty() ? port.names : node.resultNames,
                      .type = port.type,
                      .modelType = port.type.element,
                      .source = source};
    if (options.flags.hasAllIoFlags && model.irVersion < 11) {
      applyIoFlags(isInput ? options.flags.inputs : options.flags.outputs,
                   model.indexesArguments ? std::to_string(position) : argument.name, argument);
    }
    argument.acceptsStrides = isNamedIn(options.stridedArguments, argument);
    arguments.push_back(std::move(argument));
  };
  for (size_t i = 0; i < model.parameters.size(); ++i) {
    add(true, i, model.nodes[model.parameters[i]], {model.parameters[i], 0});
  }
  for (size_t i = 0; i < model.results.size(); ++i) {
    const Node& result = model.nodes[model.results[i]];
    add(false, i, result, result.inputs[0]);
  }
  return arguments;
}

std::string toString(const Argument& argument) {
  // Programs know an output by its tensor's name, and hardly by that of the layer before it.
  const bool byTensor = !argument.isInput && !argument.tensorNames.empty();
  return fmt::format("{} '{}'", argument.isInput ? "Input" : "Output",
                     byTensor ? argument.tensorNames[0] : argument.name);
}

}  // namespace zesim::sim

#include "tools/cli/model/model_input.h"

#include "sim/core/text/text.h"
#include "sim/graph/ir/xml_reader.h"
#include "sim/graph/ops/registry.h"
#include "tools/cli/host/helper.h"

namespace zesim::cli {
namespace {

namespace fs = std::filesystem;

bool isForOpenVinoToRead(const fs::path& path) {
  constexpr auto kEndings = std::to_array<std::string_view>({".onnx", ".pb", ".pdmodel", ".tflite"});
  return std::ranges::count(kEndings, sim::lowerCase(path.extension().string())) > 0;
}

// Constants that zesim cannot fold itself, and shapes that it cannot infer, go to OpenVINO, which this
// process has not loaded.
void borrowOpenVino(const sim::Model& model) {
  const std::vector<bool> varies = findVarying(model);
  const bool isWanted = std::ranges::any_of(model.order, [&](size_t i) {
    const sim::Node& node = model.nodes[i];
    return !varies[i] && node.type != "Const" && node.type != "Result" && findOpFactory(node) == nullptr;
  });
  if (!isWanted && !model.awaitsShapes) return;
  const std::string folder = askPython(
      R"(import importlib.util as u; print(u.find_spec("openvino").submodule_search_locations[0]))");
  if (!folder.empty()) setenv("ZESIM_OPENVINO", folder.c_str(), 0);
}

}  // namespace

ModelInput::ModelInput(const ModelChoice& choice) try {
  const fs::path path = choice.path;
  const fs::path weightsPath = fs::path(path).replace_extension(".bin");
  xml_ = sim::MappedFile(path);
  try {
    if (!isForOpenVinoToRead(path)) {
      if (exists(weightsPath)) weights_ = sim::MappedFile(weightsPath);
      model_ = sim::readModel(xml_.bytes(), weights_.bytes());
      if (choice.shapes.empty()) {
        borrowOpenVino(model_);
        return;
      }
    }
    // The mappings outlive the folder.
    const sim::TemporaryFolder folder;
    std::vector<std::string> arguments = {absolute(path), folder.path() / "model.xml"};
    arguments.insert(arguments.end(), choice.shapes.begin(), choice.shapes.end());
    runHelper("convert_model.py", arguments, folder.path());
    xml_ = sim::MappedFile(folder.path() / "model.xml");
    weights_ = sim::MappedFile(folder.path() / "model.bin");
    model_ = sim::readModel(xml_.bytes(), weights_.bytes());
    borrowOpenVino(model_);
  } catch (const sim::Error& error) {
    if (error.problem() != sim::Problem::BadModel) throw;
    std::string hint = "The file may be damaged or cut short: export or fetch it again.";
    if (sim::lowerCase(path.extension().string()) != ".xml" && !isForOpenVinoToRead(path)) {
      hint =
          "Name the .xml file of an OpenVINO IR, or an .onnx file. For another format, let "
          "`zesim run --dump DIR` save what your program compiles.";
    } else if (std::string_view(error.what()).find("outside the weights") != std::string_view::npos) {
      hint = fmt::format(
          "They belong in {}, which is {}.", weightsPath.string(),
          exists(weightsPath) ? "cut short, or another model's. Copy it again" : "missing. Put it there");
    }
    sim::fail(error.problem(), "{}: {} {}", path.string(), error.what(), hint);
  }
} catch (const std::system_error& error) {
  // A usage error, since status 1 would read as a refusal.
  sim::fail(sim::Problem::BadSetting, "{}.", error.what());
}

std::string ModelInput::openDimensionAdvice() const {
  std::string advice;
  for (const size_t i : model_.parameters) {
    const sim::Node& input = model_.nodes[i];
    if (!firstOpenAxis(input)) continue;
    advice += fmt::format("Input '{}' has the open shape [{}]. ", input.name, input.attributes.text("shape"));
  }
  return advice.empty() ? advice
                        : advice +
                              "The NPU needs every length, or a bound for it: give each input's with --shape "
                              "NAME=2x16 or NAME=2x1..16.";
}

bool ModelInput::hasBoundedDimension() const {
  return std::ranges::any_of(model_.parameters, [this](size_t i) {
    return model_.nodes[i].attributes.text("shape").find("..") != std::string::npos;
  });
}

sim::CompileOptions optionsFor(const sim::Model& model, const sim::Settings& settings) {
  sim::CompileOptions options = sim::CompileOptions::parse("", settings);
  // Of the I/O flags, only this layout decides anything.
  const auto hasManyAxes = [&](const sim::Node& node) {
    return (node.type == "Parameter" && node.outputs[0].type.rank() > 5) ||
           (node.type == "Result" && model.port(node.inputs[0]).type.rank() > 5);
  };
  if (std::ranges::any_of(model.nodes, hasManyAxes))
    options.flags = {.inputs = {{{"0", "FP32"}}, {{"0", "BLOCKED"}}},
                     .outputs = {{{"0", "FP32"}}, {{"0", "BLOCKED"}}},
                     .hasAllIoFlags = model.irVersion >= 11};
  return options;
}

}  // namespace zesim::cli

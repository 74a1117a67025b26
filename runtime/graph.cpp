#include <fmt/ranges.h>

#include "arguments.h"
#include "loaded_graph.h"
#include "runs.h"
#include "submission.h"

namespace zesim {
namespace detail {
namespace {

template <typename T>
std::string_view bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// A version, a count, then the XML and the weights, each after its length (rule N1). The version has to be
// the compiler's own (rule N2).
std::string makeContainer(const Model& model, uint32_t compilerVersion) {
  const std::array<uint16_t, 2> version = {static_cast<uint16_t>(ZE_MAJOR_VERSION(compilerVersion)),
                                           static_cast<uint16_t>(ZE_MINOR_VERSION(compilerVersion))};
  return fmt::format("{}{}{}{}{}{}", bytesOf(version), bytesOf(uint32_t{2}),
                     bytesOf(uint64_t{model.xml.size()}), model.xml, bytesOf(uint64_t{model.weights.size()}),
                     model.weights);
}

// Four I/O flags, then --config and its pairs (rule N4). Older compilers insist on all four, even when empty
// (rule N5).
std::string makeFlags(const std::map<std::string, std::string>& config) {
  std::string flags =
      R"(--inputs_precisions="" --inputs_layouts="" --outputs_precisions="" --outputs_layouts="" --config)";
  for (const auto& [key, value] : config) {
    require(!key.empty() && key.find_first_of("\"= ") == std::string::npos &&
                value.find('"') == std::string::npos,
            "The option {}={} cannot be written in build flags.", key, value);
    flags += fmt::format(R"( {}="{}")", key, value);
  }
  return flags;
}

// Asked with a null graph, the driver gives the log of this thread's latest creation (rule G12).
std::string readLog(const abi::ze_graph_dditable_ext_t& graphs) {
  uint32_t size = 0;
  graphs.pfnBuildLogGetString(nullptr, &size, nullptr);
  std::string log(size, '\0');
  if (size > 0) graphs.pfnBuildLogGetString(nullptr, &size, log.data());
  return log.substr(0, log.find('\0'));
}

}  // namespace

LoadedGraph::LoadedGraph(std::shared_ptr<Context> context, const Model& model, const CompileOptions& options)
    : context_(std::move(context)) {
  std::map<std::string, std::string> config = options.config;
  std::vector<std::string> strided;
  // The option's list has no way to escape these, so such an argument is staged.
  std::ranges::copy_if(options.strided, std::back_inserter(strided), [](const std::string& name) {
    return name.find_first_of(",\"") == std::string::npos;
  });
  require(strided.empty() || !config.contains(kStridesOption), "Give either `strided` or {}, not both.",
          kStridesOption);
  if (!context_->info.strides) strided.clear();
  if (!strided.empty()) config[kStridesOption] = fmt::format("{}", fmt::join(strided, ","));
  create(abi::GraphFormat::NgraphLite, makeContainer(model, context_->info.compilerVersion),
         makeFlags(config));
  arguments_ = readArguments(*context_, handle_.get(), &strided);
  // The compiler passes over a name that matches nothing (rule S1).
  for (const std::string& name : options.strided) findArgument(arguments_, name);
}

LoadedGraph::LoadedGraph(std::shared_ptr<Context> context, std::string binary)
    : context_(std::move(context)), binary_(std::move(binary)) {
  create(abi::GraphFormat::Native, binary_, "");
  arguments_ = readArguments(*context_, handle_.get(), nullptr);
}

void LoadedGraph::create(abi::GraphFormat format, const std::string& input, const std::string& flags) {
  require(context_->hasGraphExtension(5), "Graphs need an NPU with version 1.5 of {}, which '{}' lacks.",
          abi::kGraphExtension, context_->info.name);
  const auto& graphs = *context_->graphs;
  const abi::ze_graph_desc_2_t descriptor{.format = format,
                                          .inputSize = input.size(),
                                          .pInput = reinterpret_cast<const uint8_t*>(input.data()),
                                          .pBuildFlags = flags.c_str()};
  abi::ze_graph_handle_t graph = nullptr;
  const ze_result_t result = graphs.pfnCreate2(context_->handle.get(), context_->device, &descriptor, &graph);
  if (result != ZE_RESULT_SUCCESS) throw Error("pfnCreate2", result, readLog(graphs));
  handle_ = {graph, graphs.pfnDestroy};
  initialize();
}

void LoadedGraph::initialize() {
  if (context_->hasGraphExtension(8)) return ZESIM_CALL(*context_->graphs, pfnGraphInitialize, handle_.get());
  const auto list = std::make_shared<List>(*context_, false);
  ZESIM_CALL(*context_->graphs, pfnAppendGraphInitialize, list->handle.get(), handle_.get(), nullptr, 0,
             nullptr);
  ZESIM_CALL(levelZero(), zeCommandListClose, list->handle.get());
  const auto submission = std::make_shared<Submission>(context_, nullptr);
  const auto lock = Submission::lock();
  submission->start(list);
  Job(submission).wait();
}

std::string LoadedGraph::exportBinary() const {
  size_t size = 0;
  ZESIM_CALL(*context_->graphs, pfnGetNativeBinary, handle_.get(), &size, nullptr);
  std::string binary(size, '\0');
  ZESIM_CALL(*context_->graphs, pfnGetNativeBinary, handle_.get(), &size,
             reinterpret_cast<uint8_t*>(binary.data()));
  return binary;
}

std::shared_ptr<GraphList> LoadedGraph::takeList() {
  std::erase_if(lists_, [](const auto& list) { return !list->isBusy && list->failed; });
  for (const auto& list : lists_) {
    if (!list->isBusy && !list->failed && !list->isBusy.exchange(true)) return list;
  }
  return lists_.emplace_back(std::make_shared<GraphList>(*context_, handle_.get(), arguments_));
}

Job LoadedGraph::submit(std::span<const Binding> bindings) {
  const auto lock = Submission::lock();
  std::vector<const View*>& views = views_;
  views.assign(arguments_.size(), nullptr);
  for (const auto& [name, view] : bindings) {
    require(std::exchange(views[findArgument(arguments_, name, views)], &view) == nullptr,
            "The argument '{}' is given twice.", name);
  }
  auto submission = std::make_shared<Submission>(context_, shared_from_this(), &arguments_);
  std::vector<size_t> ownShapes;  // the shape arguments that the caller leaves to the runtime
  for (size_t i = 0; i < views.size(); ++i) {
    if (views[i] != nullptr) continue;
    require(arguments_[i].shapeOf.has_value(), "The argument '{}' is given no view.", arguments_[i].name);
    ownShapes.push_back(i);
  }
  for (size_t i = 0; i < views.size(); ++i) {
    if (views[i] == nullptr) {
      submission->useOwnMemory();
      continue;
    }
    const bool isBounded =
        std::ranges::any_of(ownShapes, [&](size_t own) { return arguments_[own].shapeOf == i; });
    Path path = (isBounded ? chooseBoundedPath : choosePath)(*context_, arguments_[i], *views[i]);
    // An output that overlaps an input is a risk: the device may write it before it has read the input.
    for (size_t output = i + 1; arguments_[i].isInput && output < views.size(); ++output) {
      if (!arguments_[output].isInput && views[output] != nullptr && shareElements(*views[i], *views[output]))
        path = Path::Staged;
    }
    submission->use(*views[i], path);
  }

  const auto list = takeList();
  try {
    for (const size_t i : ownShapes) {
      const size_t partner = arguments_[i].shapeOf.value();
      const Shape& shape = views[partner]->shape();
      views[i] = &list->staging(context_, i);
      // Innermost first (rule Y3).
      if (arguments_[i].isInput) views[i]->write(Shape(shape.rbegin(), shape.rend()));
      if (!arguments_[i].isInput) submission->readShapeAtFinish(partner, *views[partner], *views[i]);
    }
    for (size_t i = 0; i < views.size(); ++i) {
      if (submission->path(i) != Path::Staged) continue;
      const View& dense = list->staging(context_, i);
      if (arguments_[i].isInput) {
        gather(*views[i], dense.data(), dense.type());
      } else {
        submission->copyBackAtFinish(dense, *views[i]);
      }
      views[i] = &dense;
    }
    submission->rebinding = list->bind(views);
    submission->start(list);
  } catch (...) {
    // After a refused update the driver would run the old bindings (rule U7).
    std::erase(lists_, list);
    throw;
  }
  return Job(std::move(submission));
}

}  // namespace detail

const std::vector<Argument>& Graph::arguments() const { return loaded_->arguments(); }
const Argument& Graph::argument(std::string_view name) const {
  return arguments()[detail::findArgument(arguments(), name)];
}
std::string Graph::exportBinary() const { return loaded_->exportBinary(); }
Job Graph::submit(std::span<const Binding> bindings) const { return loaded_->submit(bindings); }

}  // namespace zesim

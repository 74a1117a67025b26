#include "sim/npu/forward/real_graph.h"

#include "sim/driver/calls/role.h"
#include "sim/driver/objects/driver.h"
#include "sim/forward/hooks.h"
#include "sim/npu/entries/argument_properties.h"
#include "sim/npu/graphs/dump.h"
#include "zesim/abi/results.h"

namespace zesim::sim {
namespace {

void insistOnAnswer(ze_result_t result) {
  refuseUnless(result == ZE_RESULT_SUCCESS, result, "The driver gave {} when asked for a graph's arguments.",
               abi::resultName(result));
}

GraphSignature::Argument askAbout(const RealNpu& npu, abi::ze_graph_handle_t graph, uint32_t index) {
  refuseUnless(npu.graphs->pfnGetArgumentProperties3 != nullptr, ZE_RESULT_ERROR_UNSUPPORTED_VERSION,
               "Before version 1.2, the graph extension does not tell an argument's rank.");
  const bool knowsStrides = npu.graphs->pfnSetArgumentValue2 != nullptr;
  abi::ze_graph_argument_property_strides_t strides{};
  abi::ze_graph_argument_properties_3_t properties{.pNext = knowsStrides ? &strides : nullptr};
  insistOnAnswer(npu.graphs->pfnGetArgumentProperties3(graph, index, &properties));
  Dims shape(properties.dims,
             properties.dims + std::min<size_t>(properties.dims_count, abi::kArgumentDimensions));
  // The properties have room for only five dimensions (rule A3).
  if (properties.dims_count > abi::kArgumentDimensions) {
    abi::ze_graph_argument_metadata_t metadata{};
    insistOnAnswer(npu.graphs->pfnGraphGetArgumentMetadata(graph, index, &metadata));
    shape = Dims(metadata.shape,
                 metadata.shape + std::min<size_t>(metadata.shape_size, abi::kMetadataDimensions));
    std::copy_n(properties.dims, std::min(shape.size(), abi::kArgumentDimensions), shape.begin());
    refuseUnless(!shape.contains(kOpen), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                 "The driver does not tell the bounds of '{}' beyond five dimensions.", properties.name);
  }
  const std::optional<ElementType> element = elementTypeOf(properties.devicePrecision);
  refuseUnless(element.has_value(), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
               "zesim does not know the size of an element of '{}'.", properties.name);
  const bool isInput = properties.type == abi::ArgumentType::Input;
  // The first release with strides misreports them for outputs (rule R4), and was the last with API 1.14.
  const bool mayMisreport =
      knowsStrides && !isInput && static_cast<uint32_t>(npu.api) <= Version{1, 14}.packed();
  const bool hasTensorName = !isInput && properties.associated_tensor_names_count > 0;
  const TensorType stored = TensorType{*element, shape}.stored();
  return {isInput,
          strides.supportsDynamicStrides != 0 || mayMisreport,
          hasTensorName ? properties.associated_tensor_names[0] : properties.name,
          *element,
          shape,
          stored.element,
          stored.shape};
}

// Only its name links a shape argument to its partner (rule Y2). No driver tells the lower bounds.
void findBounds(const RealNpu& npu, abi::ze_graph_handle_t graph,
                std::vector<GraphSignature::Argument>& arguments) {
  for (uint32_t holder = 0; holder < arguments.size(); ++holder) {
    if (!arguments[holder].name.starts_with(abi::kShapeArgumentPrefix)) continue;
    for (uint32_t i = 0; i < holder; ++i) {
      GraphSignature::Argument& partner = arguments[i];
      abi::ze_graph_argument_properties_3_t properties{};
      abi::ze_graph_argument_metadata_t metadata{};
      insistOnAnswer(npu.graphs->pfnGetArgumentProperties3(graph, i, &properties));
      if (partner.bounds || partner.isInput != arguments[holder].isInput ||
          arguments[holder].shape != Dims{std::ssize(partner.shape)} ||
          arguments[holder].element != ElementType::I32 ||
          arguments[holder].name != std::string(abi::kShapeArgumentPrefix) + properties.name)
        continue;
      insistOnAnswer(npu.graphs->pfnGraphGetArgumentMetadata(graph, i, &metadata));
      partner.bounds = {holder};
      for (const int64_t axis : Dims::iota(partner.shape.size())) {
        if (metadata.shape[axis] == UINT64_MAX) partner.bounds->openAxes.append(axis);
      }
      break;
    }
  }
}

std::shared_ptr<const GraphSignature> askForSignature(const RealNpu& npu, abi::ze_graph_handle_t graph) {
  abi::ze_graph_properties_t properties{};
  insistOnAnswer(npu.graphs->pfnGetProperties(graph, &properties));
  std::vector<GraphSignature::Argument> arguments;
  for (uint32_t i = 0; i < properties.numGraphArgs; ++i) arguments.push_back(askAbout(npu, graph, i));
  findBounds(npu, graph, arguments);
  return std::make_shared<GraphSignature>(std::move(arguments));
}

std::string dotted(uint32_t version) { return fmt::format("{}.{}", version >> 16U, version & 0xffffU); }

bool sameArguments(const GraphSignature& own, const GraphSignature& real) {
  return std::ranges::equal(own.arguments, real.arguments, [](const auto& one, const auto& other) {
    return one.isInput == other.isInput && one.storedShape == other.storedShape &&
           one.bounds.has_value() == other.bounds.has_value() &&
           (one.element == other.element || one.element == ElementType::Boolean);
  });
}

std::shared_ptr<ShadowNotes> takeNotes(const RealNpu& npu, ze_device_handle_t wrappedDevice,
                                       const ze_device_properties_t& device) {
  ze_driver_properties_t driver{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  abi::ze_device_graph_properties_t graphs{};
  real().zeDriverGetProperties(npu.driver, &driver);
  npu.graphs->pfnDeviceGetGraphProperties(wrappedDevice, &graphs);
  auto notes = std::make_shared<ShadowNotes>(ShadowNotes{.release = allReleases().back()});
  notes->release.compiler = {graphs.compilerVersion.major, graphs.compilerVersion.minor};
  notes->machine =
      fmt::format("{} (device {:#x}), driver version {}, API {}, graph extension {}, compiler {}",
                  device.name, device.deviceId, driver.driverVersion, dotted(npu.api),
                  dotted(npu.graphExtension), dotted(notes->release.compiler.packed()));
  return notes;
}

// The simulator takes the model as for the same device, with the newest release's options.
Settings settingsFor(uint32_t deviceId, const ShadowNotes& notes) {
  Settings settings = machine().settings;
  settings.profile.release = &notes.release;
  // The real compiler has accepted it.
  settings.judge = {Judge::Kind::None};
  for (const DeviceProfile& known : allDevices()) {
    if (known.deviceId == deviceId) settings.profile.device = &known;
  }
  return settings;
}

OpenedContainer openSource(const GraphSource& source, const Settings& settings) {
  return openContainer(source.input, settings.profile.release->compiler, source.buildFlags);
}

void dumpSource(const GraphSource& source, const Settings& settings) try {
  const OpenedContainer opened = openSource(source, settings);
  dumpModel(settings.dumpFolder, opened.files, source.buildFlags,
            CompileOptions::parse(source.buildFlags, settings));
} catch (...) {
  // The real driver has taken what zesim cannot read, so the program goes on.
}

// Compiling also saves the model for --dump.
GraphPayload buildShadow(const std::shared_ptr<ShadowNotes>& notes, const GraphSignature& signature,
                         const GraphSource& source, const Settings& settings) {
  GraphPayload payload{.shadow = notes};
  if (source.format != abi::GraphFormat::NgraphLite) {
    notes->obstacle = "Its graph came as a native binary, which zesim cannot read.";
    return payload;
  }
  try {
    const OpenedContainer opened = openSource(source, settings);
    payload.graph = CompiledGraph::compile(opened.files, source.buildFlags, settings);
    if (!sameArguments(*payload.graph->signature(), signature))
      notes->obstacle = "The driver describes its graph's arguments otherwise than the model does.";
  } catch (...) {
    notes->obstacle = fmt::format("zesim cannot build its graph. {}", currentRefusal().what());
  }
  return payload;
}

}  // namespace

RealGraph::RealGraph(const RealNpu& npu, ze_device_handle_t wrappedDevice, abi::ze_graph_handle_t handle,
                     const GraphSource& source)
    : Graph(askForSignature(npu, handle)) {
  const bool dumps = !machine().settings.dumpFolder.empty();
  if (role() != Role::Shadows && !dumps) return;
  ze_device_properties_t device{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  real().zeDeviceGetProperties(unwrap<Device>(wrappedDevice), &device);
  const std::shared_ptr<ShadowNotes> notes = takeNotes(npu, wrappedDevice, device);
  const Settings settings = settingsFor(device.deviceId, *notes);
  if (dumps) dumpMachine(settings.dumpFolder, notes->machine);
  if (role() == Role::Shadows) {
    payload_ = std::make_shared<GraphPayload>(buildShadow(notes, *signature(), source, settings));
  } else if (source.format == abi::GraphFormat::NgraphLite) {
    dumpSource(source, settings);
  }
}

}  // namespace zesim::sim

// The slots of the graph extension that ask about the device, its memory and the layers that it takes.
#include "sim/core/findings/findings.h"
#include "sim/core/system/pages.h"
#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/context.h"
#include "sim/driver/objects/driver.h"
#include "sim/graph/ir/container.h"
#include "sim/graph/ir/device_ops.h"
#include "sim/graph/ir/xml_reader.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/entries/validation.h"
#include "sim/npu/graphs/graph_cache.h"
#include "sim/npu/own_compiler/own_compiler.h"

namespace zesim::sim {
namespace {

struct NetworkQuery : Object {
  using Handle = abi::ze_graph_query_network_handle_t;
  static constexpr std::string_view kKind = "network query";
  std::string layers;
};

constexpr uint32_t kHighestOpset = 11;

abi::ze_graph_version_info_t toAbi(const Version& version) {
  return {version.major, version.minor, version.patch};
}

// The format reads NGRAPH_LITE alone, though native binaries work (rule G16).
template <typename Properties>
void describeDevice(ze_device_handle_t device, Properties* out) {
  lookupWrapped<Device>(device);
  validate(required(out, "the properties"));
  const ReleaseProfile& release = *profile().release;
  out->graphExtensionVersion = release.graphExtension.packed();
  out->compilerVersion = {release.compiler.major, release.compiler.minor};
  out->graphFormatsSupported = abi::GraphFormat::NgraphLite;
  out->maxOVOpsetVersionSupported = kHighestOpset;
}

// Only a model can be queried, and each name comes in angle brackets (rules G17 and G18). The answer is the
// device's: a gap in zesim shows when the layer is compiled.
template <typename Descriptor>
void queryNetwork(ze_context_handle_t wrappedContext, ze_device_handle_t device, const Descriptor* descriptor,
                  NetworkQuery::Handle* out) {
  ze_context_handle_t context = unwrap<Context>(wrappedContext);
  lookup<Context>(context);
  lookupWrapped<Device>(device);
  requirePointer(out, "the result");
  validate(required(descriptor, "the descriptor"), abi::ze_graph_input_hash_t::kType);
  refuseUnless(!validatesParameters() || std::is_same_v<Descriptor, abi::ze_graph_desc_2_t>,
               ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "Under parameter validation this call always fails. Use pfnQueryNetworkCreate2.");
  refuseUnless(descriptor->format == abi::GraphFormat::NgraphLite, ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
               "Only a model in the NGRAPH_LITE format can be queried.");
  requirePointer(descriptor->pInput, "the input");
  requirePointer(descriptor->pBuildFlags, "the build flags");
  const Bytes input = std::as_bytes(std::span(descriptor->pInput, descriptor->inputSize));
  const auto query = std::make_shared<NetworkQuery>();
  const bool judges = machine().settings.judge.kind != Judge::Kind::None;
  forgetOwnCompilerRequests();
  const OpenedContainer opened = openContainer(input, profile().release->compiler, descriptor->pBuildFlags);
  std::vector<LayerLabel> leftOut;
  for (const LayerLabel& label : readLayerLabels(opened.files.xml)) {
    refuseUnless(!judges || !label.isForeign, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                 "Layer '{}' ({}) is of no set of ops that the compiler knows, so it cannot read the model.",
                 label.name, label.type);
    if (!judges || deviceAccepts(label, profile())) {
      query->layers += fmt::format("<{}>", label.name);
    } else {
      leftOut.push_back(label);
    }
  }
  if (!leftOut.empty())
    report(Rule::LayersLeftOut, "The answer to a query left out what the NPU does not take: {}.",
           listByOp(leftOut));
  *out = publish(query, context);
}

namespace entry {

void pfnDeviceGetGraphProperties(ze_device_handle_t device, abi::ze_device_graph_properties_t* out) {
  describeDevice(device, out);
}

void pfnDeviceGetGraphProperties2(ze_device_handle_t device, abi::ze_device_graph_properties_2_t* out) {
  describeDevice(device, out);
  out->elfVersion = toAbi(profile().device->elfFormat);
  out->runtimeVersion = toAbi(profile().firmwareApi());
}

void pfnQueryNetworkCreate(ze_context_handle_t context, ze_device_handle_t device,
                           const abi::ze_graph_desc_t* descriptor, NetworkQuery::Handle* out) {
  queryNetwork(context, device, descriptor, out);
}

void pfnQueryNetworkCreate2(ze_context_handle_t context, ze_device_handle_t device,
                            const abi::ze_graph_desc_2_t* descriptor, NetworkQuery::Handle* out) {
  queryNetwork(context, device, descriptor, out);
}

void pfnQueryNetworkDestroy(NetworkQuery::Handle query) { destroy<NetworkQuery>(query); }

void pfnQueryNetworkGetSupportedLayers(NetworkQuery::Handle handle, size_t* size, char* out) {
  const auto query = lookup<NetworkQuery>(handle);
  requirePointer(size, "the size");
  if (out == nullptr) *size = query->layers.size();
  refuseUnless(*size == query->layers.size(), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The size is {}, but must be exactly the {} that the first call gave.", *size,
               query->layers.size());
  if (out != nullptr) query->layers.copy(out, *size);
}

// The host's RAM, and the bytes that the program and the driver have allocated in the context (rule G20).
void pfnQueryContextMemory(ze_context_handle_t handle, abi::MemoryQuery kind,
                           abi::ze_graph_memory_query_t* out) {
  const auto context = lookupWrapped<Context>(handle);
  requirePointer(out, "the result");
  refuseUnless(kind >= abi::MemoryQuery::Ddr && kind <= abi::MemoryQuery::ProgramCache,
               ZE_RESULT_ERROR_INVALID_ARGUMENT, "There is no kind of memory {}.",
               static_cast<uint32_t>(kind));
  if (kind == abi::MemoryQuery::Ddr) {
    *out = {std::min(hostMemoryBytes(), machine().settings.memory),
            context->allocatedBytes() + context->ownMemory->bytes()};
  } else {
    *out = {graphCache().limit(), graphCache().usedBytes()};
  }
}

}  // namespace entry
}  // namespace

void bindQueryEntries(abi::ze_graph_dditable_ext_t& table) {
  ZESIM_BIND(table, pfnDeviceGetGraphProperties);
  ZESIM_BIND(table, pfnDeviceGetGraphProperties2);
  ZESIM_BIND(table, pfnQueryNetworkCreate);
  ZESIM_BIND(table, pfnQueryNetworkCreate2);
  ZESIM_BIND(table, pfnQueryNetworkDestroy);
  ZESIM_BIND(table, pfnQueryNetworkGetSupportedLayers);
  ZESIM_BIND(table, pfnQueryContextMemory);
}

}  // namespace zesim::sim

// The slots of the graph extension that describe arguments.
#include "sim/npu/entries/argument_properties.h"
#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/entries/validation.h"
#include "sim/npu/graphs/graph.h"

namespace zesim::sim {
namespace {

using abi::MetadataType;
using abi::Precision;

// In the order of ElementType. A boolean's precision is UINT8 (rule A5).
constexpr auto kTypes = std::to_array<std::pair<Precision, MetadataType>>({
    {Precision::Uint8, MetadataType::Boolean},
    {Precision::Uint8, MetadataType::U8},
    {Precision::Int8, MetadataType::I8},
    {Precision::Uint16, MetadataType::U16},
    {Precision::Int16, MetadataType::I16},
    {Precision::Uint32, MetadataType::U32},
    {Precision::Int32, MetadataType::I32},
    {Precision::Uint64, MetadataType::U64},
    {Precision::Int64, MetadataType::I64},
    {Precision::Uint4, MetadataType::U4},
    {Precision::Int4, MetadataType::I4},
    {Precision::Nf4, MetadataType::Undefined},
    {Precision::Bf16, MetadataType::Bf16},
    {Precision::Fp16, MetadataType::F16},
    {Precision::Fp32, MetadataType::F32},
    {Precision::Fp64, MetadataType::F64},
});

// It follows the rank (rule A4).
abi::Layout layoutOf(size_t rank) {
  using enum abi::Layout;
  constexpr std::array kByRank = {C, C, Nc, Chw, Nchw, Ncdhw};
  return rank < kByRank.size() ? kByRank[rank] : Any;
}

abi::ArgumentType sideOf(const Argument& argument) {
  return argument.isInput ? abi::ArgumentType::Input : abi::ArgumentType::Output;
}

uint32_t writeTensorNames(char (&fields)[abi::kTensorNames][abi::kNameSize], const Argument& argument) {
  const size_t count = std::min(argument.tensorNames.size(), abi::kTensorNames);
  for (size_t i = 0; i < count; ++i) writeName(fields[i], argument.tensorNames[i]);
  return count;
}

// Dimensions come outermost first, padded with 1 (rules A3 to A5).
template <typename Properties>
void fillProperties(Properties& out, const Argument& argument) {
  const auto& [type, shape] = argument.type;
  writeName(out.name, argument.name);
  out.type = sideOf(argument);
  for (size_t i = 0; i < abi::kArgumentDimensions; ++i) out.dims[i] = i < shape.size() ? shape[i] : 1;
  out.networkPrecision = out.devicePrecision = kTypes[static_cast<size_t>(type)].first;
  out.networkLayout = out.deviceLayout = layoutOf(shape.size());
  if constexpr (requires { out.quantReverseScale; }) {
    out.quantReverseScale = argument.isInput ? 1 : 0;
    out.quantZeroPoint = 0;
  }
  if constexpr (requires { out.dims_count; }) {
    out.dims_count = shape.size();
    writeName(out.debug_friendly_name, argument.friendlyName);
    out.associated_tensor_names_count = writeTensorNames(out.associated_tensor_names, argument);
  }
}

template <typename Properties>
void describeArgument(abi::ze_graph_handle_t handle, uint32_t index, Properties* out) {
  const auto graph = lookup<Graph>(handle);
  validate(required(out, "the properties"), abi::ze_graph_argument_property_strides_t::kType);
  const Argument& argument = argumentAt(*graph->compiled(), index);
  fillProperties(*out, argument);
  const uint32_t stype = std::exchange(out->stype, abi::ze_graph_argument_properties_3_t::kType);
  void* chain = std::exchange(out->pNext, nullptr);
  if (!profile().has(Feature::ArgumentPropertyChains)) return;
  checkOuterType(stype, Properties::kType, chain);
  // Rule R4: for output number n, the first release with strides answers for argument n.
  const auto& all = graph->compiled()->arguments();
  const bool misreads = !argument.isInput && profile().has(Feature::FirstStrides);
  const Argument& answered =
      misreads ? all[index - std::ranges::count(all, true, &Argument::isInput)] : argument;
  // With another stype, pNext may be garbage (rule A7). A refusal leaves the header overwritten (rule A9).
  walkChain(stype == Properties::kType ? chain : nullptr, [&](Link link) {
    auto* strides = link.as<abi::ze_graph_argument_property_strides_t>();
    if (strides == nullptr) link.refuseAsUnknown();
    strides->supportsDynamicStrides = answered.acceptsStrides;
  });
  out->stype = stype;
  out->pNext = chain;
}

namespace entry {

void pfnGetArgumentProperties(abi::ze_graph_handle_t graph, uint32_t index,
                              abi::ze_graph_argument_properties_t* out) {
  describeArgument(graph, index, out);
}
void pfnGetArgumentProperties2(abi::ze_graph_handle_t graph, uint32_t index,
                               abi::ze_graph_argument_properties_2_t* out) {
  describeArgument(graph, index, out);
}
void pfnGetArgumentProperties3(abi::ze_graph_handle_t graph, uint32_t index,
                               abi::ze_graph_argument_properties_3_t* out) {
  describeArgument(graph, index, out);
}

// The model's own type, shape and names (rule A10).
void pfnGraphGetArgumentMetadata(abi::ze_graph_handle_t handle, uint32_t index,
                                 abi::ze_graph_argument_metadata_t* out) {
  const auto graph = lookup<Graph>(handle);
  validate(required(out, "the metadata"));
  checkUnfollowedChain(currentCall, out->pNext, kAskTheArgument);
  const Argument& argument = argumentAt(*graph->compiled(), index);
  *out = {out->stype, out->pNext};
  // Rule Y4.
  if (argument.shapeOf) return;
  out->type = sideOf(argument);
  writeName(out->friendly_name, argument.friendlyName);
  out->data_type = kTypes[static_cast<size_t>(argument.modelType)].second;
  std::ranges::copy(argument.type.shape, out->shape);
  for (const int64_t axis : argument.openAxes) out->shape[axis] = UINT64_MAX;
  out->shape_size = argument.type.rank();
  out->tensor_names_count = writeTensorNames(out->tensor_names, argument);
  writeName(out->input_name, argument.name);
}

}  // namespace entry
}  // namespace

void checkOuterType(uint32_t stype, uint32_t wanted, const void* chain) {
  const bool isOfAnotherVersion = stype == abi::ze_graph_argument_properties_t::kType ||
                                  stype == abi::ze_graph_argument_properties_2_t::kType ||
                                  stype == abi::ze_graph_argument_properties_3_t::kType;
  if (stype == wanted || !isOfAnotherVersion) return;
  checkUnfollowedChain(
      currentCall, chain,
      fmt::format("The outer stype is {:#x}, and must be {:#x} for this version.", stype, wanted));
}

std::optional<ElementType> elementTypeOf(Precision precision) {
  const auto* found =
      std::ranges::find(kTypes.begin() + 1, kTypes.end(), precision, &decltype(kTypes)::value_type::first);
  if (found == kTypes.end()) return std::nullopt;
  return static_cast<ElementType>(found - kTypes.begin());
}

void bindArgumentPropertyEntries(abi::ze_graph_dditable_ext_t& table) {
  ZESIM_BIND(table, pfnGetArgumentProperties);
  ZESIM_BIND(table, pfnGetArgumentProperties2);
  ZESIM_BIND(table, pfnGetArgumentProperties3);
  ZESIM_BIND(table, pfnGraphGetArgumentMetadata);
}

}  // namespace zesim::sim

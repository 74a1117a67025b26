#include "sim/npu/forward/graph_hooks.h"

#include "sim/core/findings/findings.h"
#include "sim/core/system/pages.h"
#include "sim/driver/calls/faults.h"
#include "sim/driver/objects/driver.h"
#include "sim/forward/hooks.h"
#include "sim/npu/entries/argument_properties.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/forward/real_graph.h"
#include "sim/npu/graphs/graph_command.h"

namespace zesim::sim {
namespace {

using GraphTable = abi::ze_graph_dditable_ext_t;
using abi::ze_graph_handle_t;

// Set before the program has any hook to call.
RealNpu realNpu;

template <auto Slot, typename... Rest>
ze_result_t createGraph(ze_context_handle_t context, ze_device_handle_t device, const auto* descriptor,
                        ze_graph_handle_t* out, Rest... rest) {
  if (faultInFlight != ZE_RESULT_SUCCESS) return faultInFlight;
  const auto remember = [&] {
    count(Stat::Graphs);
    const GraphSource source{descriptor->format,
                             std::as_bytes(std::span(descriptor->pInput, descriptor->inputSize)),
                             descriptor->pBuildFlags == nullptr ? "" : descriptor->pBuildFlags};
    const auto graph = std::make_shared<RealGraph>(realNpu, device, *out, source);
    if constexpr (requires { descriptor->flags; }) {
      graph->keepsStrides = realNpu.graphExtension >= Version{1, 18}.packed() &&
                            (descriptor->flags & abi::kOptimizeForDynamicShapes) != 0;
    }
    adopt<Graph>(*out, graph, unwrap<Context>(context));
  };
  return create<Slot>(remember, context, device, descriptor, out, rest...);
}

ze_result_t mirrorExecute(ze_command_list_handle_t listHandle, ze_graph_handle_t graphHandle,
                          abi::ze_graph_profiling_query_handle_t /*the driver's affair*/,
                          ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookupWrapped<List>(listHandle);
  return list->append({signal, waitCount, waits, true}, [&] {
    const auto graph = lookup<RealGraph>(graphHandle);
    return List::Commands{std::make_shared<GraphCommand>(*graph, list->context(), graph->payload())};
  });
}

template <auto Slot, typename Properties>
ze_result_t describeRealGraph(ze_graph_handle_t graph, Properties* out) {
  const ze_result_t result = Hooks<Slot>::passOn(graph, out);
  if (result == ZE_RESULT_SUCCESS) checkUnfollowedChain(currentCall, out->pNext, kAskTheArgument);
  return result;
}

template <auto Slot, typename Properties>
ze_result_t describeRealArgument(ze_graph_handle_t graph, uint32_t index, Properties* out) {
  // The driver overwrites these.
  const uint32_t stype = out == nullptr ? 0 : out->stype;
  const void* chain = out == nullptr ? nullptr : out->pNext;
  const ze_result_t result = Hooks<Slot>::passOn(graph, index, out);
  if (result != ZE_RESULT_SUCCESS) return result;
  if constexpr (std::is_same_v<Properties, abi::ze_graph_argument_metadata_t>) {
    checkUnfollowedChain(currentCall, chain, kAskTheArgument);
  } else if (realNpu.graphs->pfnSetArgumentValue2 != nullptr) {
    checkOuterType(stype, Properties::kType, chain);
  }
  return result;
}

namespace hook {

ze_result_t pfnCreate(ze_context_handle_t context, ze_device_handle_t device,
                      const abi::ze_graph_desc_t* descriptor, ze_graph_handle_t* out) {
  return createGraph<&GraphTable::pfnCreate>(context, device, descriptor, out);
}
ze_result_t pfnCreate2(ze_context_handle_t context, ze_device_handle_t device,
                       const abi::ze_graph_desc_2_t* descriptor, ze_graph_handle_t* out) {
  return createGraph<&GraphTable::pfnCreate2>(context, device, descriptor, out);
}
ze_result_t pfnCreate3(ze_context_handle_t context, ze_device_handle_t device,
                       const abi::ze_graph_desc_2_t* descriptor, ze_graph_handle_t* out,
                       abi::ze_graph_build_log_handle_t* log) {
  return createGraph<&GraphTable::pfnCreate3>(context, device, descriptor, out, log);
}

}  // namespace hook

GraphTable makeGraphHooks() {
  bindGraphEntries(ownTable<GraphTable>);
  GraphTable table{};
#define ZESIM_DEFAULT(name, ...) ZESIM_HOOK_AS(table, name, byDefault);
  ZESIM_GRAPH_SLOTS(ZESIM_DEFAULT)
#undef ZESIM_DEFAULT
  ZESIM_HOOK(table, pfnCreate);
  ZESIM_HOOK(table, pfnCreate2);
  ZESIM_HOOK(table, pfnCreate3);
#define ZESIM_QUERY(name, way, Properties) \
  table.name = &Guarded<#name, &way<&GraphTable::name, abi::Properties>>::call
  ZESIM_QUERY(pfnGetProperties, describeRealGraph, ze_graph_properties_t);
  ZESIM_QUERY(pfnGetProperties2, describeRealGraph, ze_graph_properties_2_t);
  ZESIM_QUERY(pfnGetProperties3, describeRealGraph, ze_graph_properties_3_t);
  ZESIM_QUERY(pfnGetArgumentProperties, describeRealArgument, ze_graph_argument_properties_t);
  ZESIM_QUERY(pfnGetArgumentProperties2, describeRealArgument, ze_graph_argument_properties_2_t);
  ZESIM_QUERY(pfnGetArgumentProperties3, describeRealArgument, ze_graph_argument_properties_3_t);
  ZESIM_QUERY(pfnGraphGetArgumentMetadata, describeRealArgument, ze_graph_argument_metadata_t);
#undef ZESIM_QUERY
  ZESIM_HOOK_DESTROY(table, pfnDestroy, Graph);
  ZESIM_HOOK_AS(table, pfnSetArgumentValue, mirrorFirst);
  ZESIM_HOOK_AS(table, pfnSetArgumentValue2, mirrorFirst);
  ZESIM_HOOK_AS(table, pfnAppendGraphExecute, appendWith<mirrorExecute>);
  return table;
}

// Older drivers list each version of the extension under a name of its own (rule R1).
void learnDriver(ze_driver_handle_t driver) {
  uint32_t count = 0;
  real().zeDriverGetExtensionProperties(driver, &count, nullptr);
  std::vector<ze_driver_extension_properties_t> extensions(count);
  real().zeDriverGetExtensionProperties(driver, &count, extensions.data());
  const GraphTable* newest = nullptr;
  for (const auto& [name, version] : extensions) {
    void* table = nullptr;
    if (std::string_view(name).starts_with(abi::kGraphExtension) && version > realNpu.graphExtension &&
        real().zeDriverGetExtensionFunctionAddress(driver, name, &table) == ZE_RESULT_SUCCESS) {
      realNpu.graphExtension = version;
      newest = static_cast<GraphTable*>(table);
    }
  }
  // A table ends with the last slot of its version (rule R2).
#define ZESIM_READ(member, since, ...)                                           \
  if (newest != nullptr && realNpu.graphExtension >= Version{1, since}.packed()) \
    realTable<GraphTable>.member = newest->member;
  ZESIM_GRAPH_SLOTS(ZESIM_READ)
#undef ZESIM_READ
  realNpu.driver = driver;
  realNpu.graphs = &realTable<GraphTable>;
  real().zeDriverGetApiVersion(driver, &realNpu.api);
}

// With room for the slots of versions to come.
template <typename Table>
struct LongTable {
  Table known;
  std::array<void*, 128> unknown;
};

void* watchGraphExtension(ze_driver_handle_t driver, std::string_view name, void* real) {
  if (real == nullptr || name.find(abi::kGraphExtension) == std::string_view::npos) return real;
  static const GraphTable hooks = (learnDriver(driver), makeGraphHooks());
  // Never destroyed, since calls may come from exit handlers.
  static auto& copies = *new std::map<void*, LongTable<GraphTable>>;
  static ForkSafeMutex mutex;
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] = copies.try_emplace(real);
  GraphTable& copy = entry->second.known;
  if (!isNew) return &copy;
  // Nothing says how long a newer table is. What follows it in memory is never called.
  copyWhileReadable(&entry->second, real, sizeof entry->second);
#define ZESIM_REPLACE(member, ...) \
  if (copy.member != nullptr && copy.member == realTable<GraphTable>.member) copy.member = hooks.member;
  ZESIM_GRAPH_SLOTS(ZESIM_REPLACE)
#undef ZESIM_REPLACE
  return &copy;
}

// Programs also get the graph extension through this one (rule W1).
const abi::ze_driver_npu_dditable_ext_t* realDriverExtension = nullptr;

namespace hook {

ze_result_t pfnGetExtension(ze_driver_handle_t driver, abi::ze_driver_extension_npu_ext_t* wanted) {
  const ze_result_t result = realDriverExtension->pfnGetExtension(driver, wanted);
  if (result == ZE_RESULT_SUCCESS)
    *wanted->ppFunctionAddress =
        watchGraphExtension(unwrap<Driver>(driver), wanted->name, *wanted->ppFunctionAddress);
  return result;
}

}  // namespace hook
}  // namespace

void* watchNpuExtension(ze_driver_handle_t driver, std::string_view name, void* real) {
  if (real == nullptr || name != abi::kDriverExtension) return watchGraphExtension(driver, name, real);
  static LongTable<abi::ze_driver_npu_dditable_ext_t> copy = [&] {
    realDriverExtension = static_cast<abi::ze_driver_npu_dditable_ext_t*>(real);
    LongTable<abi::ze_driver_npu_dditable_ext_t> table{};
    copyWhileReadable(&table, real, sizeof table);
    table.known.pfnGetExtension = &Guarded<"pfnGetExtension", &hook::pfnGetExtension>::call;
    return table;
  }();
  return &copy;
}

}  // namespace zesim::sim

// The slots of the graph extension that create graphs, bind them and run them.
#include <pthread.h>

#include "sim/core/findings/findings.h"
#include "sim/core/text/hash.h"
#include "sim/driver/calls/faults.h"
#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/build_log.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/list.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/entries/validation.h"
#include "sim/npu/graphs/graph_cache.h"
#include "sim/npu/graphs/graph_command.h"
#include "sim/npu/graphs/graph_simulator.h"
#include "sim/npu/own_compiler/own_compiler.h"

namespace zesim::sim {
namespace {

using abi::ze_graph_handle_t;

using GraphLog = BuildLog<abi::ze_graph_build_log_handle_t>;

// The log of this thread's latest creation. The slot has a destructor only through pthreads, because a
// thread_local one would already have run when an exit handler calls in.
std::string& latestLog() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* log) { delete static_cast<std::string*>(log); });
    return created;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new std::string);
  return *static_cast<std::string*>(pthread_getspecific(key));
}

// Through the cache, whose key holds the machine, the flags and the input. The log says if it was found
// (rules C2 and C3).
std::shared_ptr<Graph> compile(const abi::ze_graph_desc_2_t& descriptor, Bytes input, std::string& log) {
  const Settings& settings = machine().settings;
  std::string flags = descriptor.pBuildFlags == nullptr ? "" : descriptor.pBuildFlags;
  if ((descriptor.flags & abi::kEnableProfiling) != 0) flags += R"( --config PERF_COUNT="YES")";
  const uint32_t uncached =
      abi::kDisableCaching | (profile().has(Feature::SecureCompile) ? abi::kSecureCompile : 0);
  const bool caches = (descriptor.flags & uncached) == 0;
  std::optional<OpenedContainer> opened;
  const auto model = [&] {
    // A release that lacks a kind of container refuses its option.
    if (!opened) {
      std::ignore = CompileOptions::parse(flags, settings);
      opened = openContainer(input, profile().release->compiler, flags);
    }
    return opened->files;
  };
  std::string key;
  std::shared_ptr<const CompiledGraph> compiled;
  if (caches && !graphCache().folder().empty()) {
    const auto* hash =
        profile().has(Feature::InputHash) ? Link(descriptor.pNext).as<abi::ze_graph_input_hash_t>() : nullptr;
    const std::string context =
        fmt::format("{} {} {} {} {}", toString(settings.profile), toString(settings.judge), settings.tiles,
                    descriptor.flags, flags);
    const Bytes start = std::as_bytes(std::span(context));
    if (hash != nullptr) {
      key = hashText({start, std::as_bytes(std::span(&hash->hash, 1))});
    } else {
      // The addresses of weights say nothing of their values.
      key =
          refersToWeights(flags) ? hashText({start, model().xml, model().weights}) : hashText({start, input});
    }
    // A graph that is to be dumped has to be compiled.
    if (settings.dumpFolder.empty())
      graphCache().read(key, [&](Bytes binary) { compiled = CompiledGraph::load(binary, settings); });
  }
  const bool found = compiled != nullptr;
  if (!found) compiled = CompiledGraph::compile(model(), flags, settings);
  if (!found && !key.empty()) graphCache().write(key, compiled->binary());
  if (caches)
    log = fmt::format("ZE DynamicCaching cache_status_t: cache_status_t::{}\n", found ? "found" : "stored");
  return std::make_shared<Graph>(compiled, compiled->binary(),
                                 found ? abi::kLoadedFromCache : abi::kCompiled);
}

// Unknown flags are ignored, and the graph's own flags say how it came to be (rules G1, G6, G8 and G9).
std::shared_ptr<Graph> build(const abi::ze_graph_desc_2_t& descriptor, std::string& log) {
  forgetOwnCompilerRequests();
  if (faultInFlight != ZE_RESULT_SUCCESS)
    throw Refusal(faultInFlight, Rule::FaultInjected, "This failure was injected with --fault.");
  requirePointer(descriptor.pInput, "the input");
  refuseUnless(descriptor.inputSize > 0, ZE_RESULT_ERROR_INVALID_SIZE, "The input's size is 0.");
  const Bytes input = std::as_bytes(std::span(descriptor.pInput, descriptor.inputSize));
  if (descriptor.format == abi::GraphFormat::Native) {
    const bool inPlace = (descriptor.flags & abi::kInputPersistent) != 0 && profile().importsMemory();
    return std::make_shared<Graph>(CompiledGraph::load(input, machine().settings), input,
                                   abi::kPrecompiled | (inPlace ? 0 : abi::kNoStandardAllocation));
  }
  refuseUnless(descriptor.format == abi::GraphFormat::NgraphLite, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "There is no graph format {}.", static_cast<uint32_t>(descriptor.format));
  return compile(descriptor, input, log);
}

template <typename Properties>
void describeGraph(ze_graph_handle_t handle, Properties* out) {
  const auto graph = lookup<Graph>(handle);
  validate(required(out, "the properties"));
  checkUnfollowedChain(currentCall, out->pNext, kAskTheArgument);
  out->numGraphArgs = graph->compiled()->arguments().size();
  if constexpr (requires { out->initStageRequired; }) out->initStageRequired = abi::kStageInitialize;
  if constexpr (requires { out->flags; }) out->flags = graph->flags();
}

namespace entry {

void pfnCreate3(ze_context_handle_t wrappedContext, ze_device_handle_t device,
                const abi::ze_graph_desc_2_t* descriptor, ze_graph_handle_t* out,
                abi::ze_graph_build_log_handle_t* logOut) {
  ze_context_handle_t context = unwrap<Context>(wrappedContext);
  const auto owner = lookup<Context>(context);
  lookupWrapped<Device>(device);
  validate(required(descriptor, "the descriptor"), abi::ze_graph_input_hash_t::kType);
  requirePointer(out, "the result");
  const auto log = std::make_shared<GraphLog>();
  if (logOut != nullptr) *logOut = publish(log, context);
  latestLog().clear();
  try {
    const std::shared_ptr<Graph> graph = build(*descriptor, log->text);
    graph->keepsStrides =
        profile().has(Feature::KeptStrides) && (descriptor->flags & abi::kOptimizeForDynamicShapes) != 0;
    graph->memoryInContext = owner->ownMemory->hold(graph->compiled()->binary().size());
    *out = publish(graph, context);
    latestLog() = log->text;
  } catch (...) {
    latestLog() = log->text = currentRefusal().buildLog();
    throw;
  }
  count(Stat::Graphs);
}

void pfnCreate2(ze_context_handle_t context, ze_device_handle_t device,
                const abi::ze_graph_desc_2_t* descriptor, ze_graph_handle_t* out) {
  pfnCreate3(context, device, descriptor, out, nullptr);
}

void pfnCreate(ze_context_handle_t context, ze_device_handle_t device, const abi::ze_graph_desc_t* descriptor,
               ze_graph_handle_t* out) {
  requirePointer(context, "the context");
  validate(required(descriptor, "the descriptor"), abi::ze_graph_input_hash_t::kType);
  const abi::ze_graph_desc_2_t longer{.pNext = descriptor->pNext,
                                      .format = descriptor->format,
                                      .inputSize = descriptor->inputSize,
                                      .pInput = descriptor->pInput,
                                      .pBuildFlags = descriptor->pBuildFlags,
                                      .flags = 0};
  pfnCreate3(context, device, &longer, out, nullptr);
}

void pfnDestroy(ze_graph_handle_t graph) { destroy<Graph>(graph); }

// A null graph asks for the log of this thread's latest creation. With a graph, nothing is written (rule
// G12).
void pfnBuildLogGetString(ze_graph_handle_t graph, uint32_t* size, char* text) {
  if (graph == nullptr) writeText(latestLog(), size, text);
}

void pfnBuildLogGetString2(abi::ze_graph_build_log_handle_t log, uint32_t* size, char* text) {
  writeText(lookup<GraphLog>(log)->text, size, text);
}

void pfnBuildLogDestroy(abi::ze_graph_build_log_handle_t log) { destroy<GraphLog>(log); }

void pfnGetProperties(ze_graph_handle_t graph, abi::ze_graph_properties_t* out) { describeGraph(graph, out); }
void pfnGetProperties2(ze_graph_handle_t graph, abi::ze_graph_properties_2_t* out) {
  describeGraph(graph, out);
}
void pfnGetProperties3(ze_graph_handle_t graph, abi::ze_graph_properties_3_t* out) {
  describeGraph(graph, out);
}

void pfnGetNativeBinary(ze_graph_handle_t graph, size_t* size, uint8_t* out) {
  writeBytes(lookup<Graph>(graph)->binary(), size, out);
}

void pfnGetNativeBinary2(ze_graph_handle_t graph, size_t* size, const uint8_t** out) {
  const Bytes binary = lookup<Graph>(graph)->binary();
  requirePointer(out, "the result");
  required(size, "the size") = binary.size();
  *out = reinterpret_cast<const uint8_t*>(binary.data());
}

void pfnSetArgumentValue(ze_graph_handle_t graph, uint32_t index, const void* address) {
  lookup<Graph>(graph)->setAddress(index, address);
}

void pfnSetArgumentValue2(ze_graph_handle_t graph, uint32_t index, const void* chain) {
  lookup<Graph>(graph)->setChain(index, chain);
}

// Rule G10: a graph is ready from its creation.
void pfnGraphInitialize(ze_graph_handle_t graph) { lookup<Graph>(graph); }
void pfnEvict(ze_graph_handle_t graph) { lookup<Graph>(graph); }

ze_result_t pfnAppendGraphInitialize(ze_command_list_handle_t list, ze_graph_handle_t graph,
                                     ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t* waits) {
  return lookupWrapped<List>(list)->append({signal, waitCount, waits, true}, [&] {
    refuseUnless(graph != nullptr, ZE_RESULT_ERROR_UNINITIALIZED, "The graph handle is null.");
    lookup<Graph>(graph);
    return List::Commands{makeControl(Nothing{})};
  });
}

ze_result_t pfnAppendGraphExecute(ze_command_list_handle_t listHandle, ze_graph_handle_t graphHandle,
                                  abi::ze_graph_profiling_query_handle_t queryHandle,
                                  ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookupWrapped<List>(listHandle);
  return list->append({signal, waitCount, waits, true}, [&] {
    const auto graph = lookup<Graph>(graphHandle);
    // Only a profiling graph needs a query (rule P5).
    const auto query = graph->compiled()->profiles() ? lookup<ProfilingQuery>(queryHandle) : nullptr;
    return List::Commands{
        std::make_shared<GraphCommand>(*graph, list->context(),
                                       std::make_shared<GraphPayload>(GraphPayload{
                                           nullptr, graph->compiled(), query, list->context()->ownMemory}))};
  });
}

}  // namespace entry
}  // namespace

void bindGraphEntries(abi::ze_graph_dditable_ext_t& table) {
  ZESIM_BIND(table, pfnCreate);
  ZESIM_BIND(table, pfnCreate2);
  ZESIM_BIND(table, pfnCreate3);
  ZESIM_BIND(table, pfnDestroy);
  ZESIM_BIND(table, pfnBuildLogGetString);
  ZESIM_BIND(table, pfnBuildLogGetString2);
  ZESIM_BIND(table, pfnBuildLogDestroy);
  ZESIM_BIND(table, pfnGetProperties);
  ZESIM_BIND(table, pfnGetProperties2);
  ZESIM_BIND(table, pfnGetProperties3);
  ZESIM_BIND(table, pfnGetNativeBinary);
  ZESIM_BIND(table, pfnGetNativeBinary2);
  ZESIM_BIND(table, pfnSetArgumentValue);
  ZESIM_BIND(table, pfnSetArgumentValue2);
  ZESIM_BIND(table, pfnGraphInitialize);
  ZESIM_BIND(table, pfnEvict);
  ZESIM_BIND(table, pfnAppendGraphInitialize);
  ZESIM_BIND(table, pfnAppendGraphExecute);
}

}  // namespace zesim::sim

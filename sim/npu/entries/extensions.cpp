#include "sim/npu/entries/extensions.h"

#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/queue.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/graphs/graph_cache.h"

namespace zesim::sim {
namespace {
namespace entry {

// The type is 0 or 1 (rule Q9). Priorities change nothing in a simulation.
void pfnSetWorkloadType(ze_command_queue_handle_t queue, abi::WorkloadType type) {
  lookupWrapped<Queue>(queue);
  refuseUnless(type <= abi::WorkloadType::Background, ZE_RESULT_ERROR_INVALID_ENUMERATION,
               "There is no workload type {}.", static_cast<uint32_t>(type));
}

// Rule D15.
void pfnSetProperties(ze_context_handle_t handle, abi::ze_context_properties_npu_ext_t* properties) {
  const auto context = lookupWrapped<Context>(handle);
  context->ownMemory->setIdleRelease(
      (required(properties, "the properties").options & abi::kContextIdleOptimizations) != 0);
}
void pfnReleaseMemory(ze_context_handle_t context) {
  lookupWrapped<Context>(context)->ownMemory->releaseScratch();
}
void zexContextSetIdlePruningTimeout(ze_context_handle_t context, uint64_t milliseconds) {
  lookupWrapped<Context>(context)->ownMemory->setIdleTime(
      std::chrono::milliseconds(std::min<uint64_t>(milliseconds, INT64_MAX)));
}

// Rule W1. Asking is how programs probe, so an unknown name is no finding.
ze_result_t pfnGetExtension(ze_driver_handle_t driver, abi::ze_driver_extension_npu_ext_t* wanted) {
  lookupWrapped<Driver>(driver);
  requirePointer(required(wanted, "the struct").name, "the name");
  requirePointer(wanted->ppFunctionAddress, "the result");
  const bool isListed = std::ranges::any_of(machine().personality.extensions, [&](const Extension& listed) {
    return listed.name == wanted->name && listed.version.packed() >= wanted->version;
  });
  void* table = isListed ? findExtensionTable(wanted->name) : nullptr;
  if (table == nullptr) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  *wanted->ppFunctionAddress = table;
  return ZE_RESULT_SUCCESS;
}

void zexDiskCacheSetSize(size_t bytes) { setGraphCacheLimit(bytes); }
void zexDiskCacheGetSize(size_t* bytes) { required(bytes, "the size") = graphCache().limit(); }
void zexDiskCacheGetDirectory(char* path, size_t* size) {
  writeText(graphCache().folder().string(), size, path);
}

}  // namespace entry

struct Tables {
  abi::ze_graph_dditable_ext_t graph{};
  abi::ze_graph_profiling_dditable_ext_t profiling{};
  abi::ze_command_queue_npu_dditable_ext_t queue{ZESIM_GUARDED(pfnSetWorkloadType)};
  abi::ze_context_npu_dditable_ext_t context{ZESIM_GUARDED(pfnSetProperties),
                                             ZESIM_GUARDED(pfnReleaseMemory)};
  abi::ze_driver_npu_dditable_ext_t driver{ZESIM_GUARDED(pfnGetExtension)};

  Tables() {
    bindGraphEntries(graph);
    bindArgumentPropertyEntries(graph);
    bindOptionEntries(graph);
    bindQueryEntries(graph);
    bindProfilingEntries(profiling);
    // An older release's table ends early (rule R2). Calling past its end crashes there, and here.
#define ZESIM_END_TABLE(member, since, ...) \
  if (profile().release->graphExtension < Version{1, since}) graph.member = nullptr;
    ZESIM_GRAPH_SLOTS(ZESIM_END_TABLE)
#undef ZESIM_END_TABLE
  }
};

}  // namespace

std::vector<Extension> listExtensions(const Profile& profile) {
  // Old releases list each version of the graph extension under a name of its own (rule R1).
  const bool plainName = profile.has(Feature::PlainGraphExtensionName);
  const Version newest = profile.release->graphExtension;
  std::vector<Extension> extensions = {
      {abi::kGraphExtension, plainName ? newest : Version{1, 0}},
      {abi::kProfilingExtension, {1, 0}},
      {abi::kMutableListExtension, profile.has(Feature::MutableLists11) ? Version{1, 1} : Version{1, 0}}};
  if (profile.has(Feature::QueueExtension))
    extensions.push_back(
        {abi::kQueueExtension, profile.has(Feature::QueueOptions) ? Version{1, 1} : Version{1, 0}});
  if (profile.has(Feature::ContextExtension)) extensions.push_back({abi::kContextExtension, {1, 0}});
  // Listed, but its flag stays clear, since zesim's handles point to no tables (rule W2).
  if (profile.has(Feature::DriverExtension)) extensions.push_back({abi::kDdiHandlesExtension, {1, 1}});
  if (profile.has(Feature::CompilerInfo)) extensions.push_back({abi::kDevicePropertiesExtension, {1, 0}});
  if (profile.has(Feature::MemoryImportExtension) && profile.importsMemory()) {
    extensions.push_back({abi::kMemoryImportExtension, {1, 0}});
  }
  const uint16_t lastSuffix = plainName ? 8 : newest.minor;
  for (uint16_t minor = plainName ? 2 : 1; minor <= lastSuffix; ++minor) {
    extensions.push_back({fmt::format("{}_1_{}", abi::kGraphExtension, minor), {1, minor}});
  }
  if (profile.has(Feature::DriverExtension)) extensions.push_back({abi::kDriverExtension, {1, 0}});
  return extensions;
}

void* findExtensionTable(std::string_view name) {
  static Tables tables;
  if (name.find(abi::kGraphExtension) != std::string_view::npos) return &tables.graph;
  if (name == abi::kProfilingExtension) return &tables.profiling;
  if (name == abi::kQueueExtension && profile().has(Feature::QueueExtension)) return &tables.queue;
  if (name == abi::kContextExtension && profile().has(Feature::ContextExtension)) return &tables.context;
  if (name == abi::kDriverExtension && profile().has(Feature::DriverExtension)) return &tables.driver;
#define ZESIM_OFFER(function) \
  if (name == #function) return reinterpret_cast<void*>(ZESIM_GUARDED(function));
  ZESIM_PRIVATE_FUNCTIONS(ZESIM_OFFER)
#undef ZESIM_OFFER
  return nullptr;
}

}  // namespace zesim::sim

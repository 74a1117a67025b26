#include "sim/npu/extensions.h"

#include "sim/driver/driver.h"
#include "sim/driver/queue.h"
#include "sim/npu/entries.h"

namespace zesim::sim {
namespace {
namespace entry {

// Rule Q9. Priorities change nothing in a simulation.
void pfnSetWorkloadType(ze_command_queue_handle_t queue, abi::WorkloadType type) {
  lookupWrapped<Queue>(queue);
  refuseUnless(type <= abi::WorkloadType::Background, ZE_RESULT_ERROR_INVALID_ENUMERATION,
               "There is no workload type {}.", static_cast<uint32_t>(type));
}

// Rule D15: these two concern only the real driver's scratch memory.
void pfnSetProperties(ze_context_handle_t context, abi::ze_context_properties_npu_ext_t* properties) {
  lookupWrapped<Context>(context);
  requirePointer(properties, "the properties");
}
void pfnReleaseMemory(ze_context_handle_t context) { lookupWrapped<Context>(context); }

}  // namespace entry

struct Tables {
  abi::ze_graph_dditable_ext_t graph{};
  abi::ze_graph_profiling_dditable_ext_t profiling{};
  abi::ze_command_queue_npu_dditable_ext_t queue{ZESIM_GUARDED(pfnSetWorkloadType)};
  abi::ze_context_npu_dditable_ext_t context{ZESIM_GUARDED(pfnSetProperties),
                                             ZESIM_GUARDED(pfnReleaseMemory)};

  Tables() {
    bindGraphEntries(graph);
    bindArgumentPropertyEntries(graph);
    bindQueryEntries(graph);
    bindProfilingEntries(profiling);
  }
};

}  // namespace

std::vector<Extension> listExtensions(const Profile& profile) {
  std::vector<Extension> extensions = {
      {abi::kGraphExtension, profile.release->graphExtension},
      {abi::kProfilingExtension, {1, 0}},
      {abi::kMutableListExtension, profile.has(Feature::MutableLists11) ? Version{1, 1} : Version{1, 0}}};
  if (profile.has(Feature::QueueExtension)) extensions.push_back({abi::kQueueExtension, {1, 0}});
  if (profile.has(Feature::ContextExtension)) extensions.push_back({abi::kContextExtension, {1, 0}});
  if (profile.has(Feature::MemoryImportExtension) && profile.importsMemory()) {
    extensions.push_back({abi::kMemoryImportExtension, {1, 0}});
  }
  for (uint16_t minor = 2; minor <= 8; ++minor) {
    extensions.push_back({fmt::format("{}_1_{}", abi::kGraphExtension, minor), {1, minor}});
  }
  return extensions;
}

void* findExtensionTable(std::string_view name) {
  static Tables tables;
  if (name.find(abi::kGraphExtension) != std::string_view::npos) return &tables.graph;
  if (name == abi::kProfilingExtension) return &tables.profiling;
  if (name == abi::kQueueExtension && profile().has(Feature::QueueExtension)) return &tables.queue;
  if (name == abi::kContextExtension && profile().has(Feature::ContextExtension)) return &tables.context;
  return nullptr;
}

}  // namespace zesim::sim

// The entry points of the profiling extension.
#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/driver.h"
#include "sim/graph/ir/device_ops.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/entries/validation.h"
#include "sim/npu/graphs/graph.h"
#include "sim/npu/graphs/profiling.h"

namespace zesim::sim {
namespace {

abi::TaskType taskTypeOf(const LayerLabel& label) {
  const Engine engine = engineOf(label.type);
  return engine == Engine::Dpu   ? abi::TaskType::Dpu
         : engine == Engine::Dma ? abi::TaskType::Dma
                                 : abi::TaskType::Software;
}

void addDetails(abi::ze_profiling_layer_info& record, const LayerTime& time, uint32_t id) {
  const abi::TaskType type = taskTypeOf(time.label);
  record.status = time.endNanoseconds == 0 ? abi::LayerStatus::NotRun : abi::LayerStatus::Executed;
  record.layer_id = id;
  (type == abi::TaskType::Dpu   ? record.dpu_ns
   : type == abi::TaskType::Dma ? record.dma_ns
                                : record.sw_ns) = record.duration_ns;
}

void addDetails(abi::ze_profiling_task_info& record, const LayerTime& time, uint32_t id) {
  record.exec_type = taskTypeOf(time.label);
  record.task_id = record.parent_layer_id = id;
}

template <typename Record>
void writeRecords(const std::vector<LayerTime>& times, uint32_t* size, uint8_t* out) {
  std::vector<Record> records(times.size());
  for (uint32_t i = 0; i < times.size(); ++i) {
    writeName(records[i].name, times[i].label.name);
    writeName(records[i].layer_type, times[i].label.type);
    records[i].start_time_ns = i == 0 ? 0 : times[i - 1].endNanoseconds;
    records[i].duration_ns = times[i].endNanoseconds - records[i].start_time_ns;
    addDetails(records[i], times[i], i);
  }
  writeBytes(std::as_bytes(std::span(records)), size, out);
}

namespace entry {

// It needs a graph that profiles, and a count (rule P2).
void pfnProfilingPoolCreate(abi::ze_graph_handle_t handle, uint32_t count, ProfilingPool::Handle* out) {
  const auto graph = lookup<Graph>(handle)->compiled();
  refuseUnless(graph->profiles(), ZE_RESULT_ERROR_NOT_AVAILABLE, "The graph was compiled without profiling.");
  refuseUnless(count > 0, ZE_RESULT_ERROR_INVALID_SIZE, "The pool's count is 0.");
  requirePointer(out, "the result");
  std::vector<LayerTime> layers;
  for (const Layer& layer : graph->plan().layers) layers.push_back({layer.head().label, 0});
  *out = publish(std::make_shared<ProfilingPool>(count, std::move(layers)), handle);
}

// It cannot go before its queries (rule P4).
void pfnProfilingPoolDestroy(ProfilingPool::Handle pool) {
  refuseUnless(!lookup<ProfilingPool>(pool)->slots.anyTaken(), ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
               "A query of the pool is still alive.");
  destroy<ProfilingPool>(pool);
}

void pfnProfilingQueryCreate(ProfilingPool::Handle handle, uint32_t index, ProfilingQuery::Handle* out) {
  const auto pool = lookup<ProfilingPool>(handle);
  requirePointer(out, "the result");
  *out = publish(std::make_shared<ProfilingQuery>(pool, index), handle);
}

void pfnProfilingQueryDestroy(ProfilingQuery::Handle query) { destroy<ProfilingQuery>(query); }

// By layer, by task or raw (rule P6). The raw data is the layer records, since zesim has no format of its own
// to decode.
void pfnProfilingQueryGetData(ProfilingQuery::Handle query, abi::ProfilingType type, uint32_t* size,
                              uint8_t* out) {
  const std::vector<LayerTime> times = lookup<ProfilingQuery>(query)->times();
  if (type == abi::ProfilingType::Task) return writeRecords<abi::ze_profiling_task_info>(times, size, out);
  refuseUnless(type == abi::ProfilingType::Layer || type == abi::ProfilingType::Raw,
               ZE_RESULT_ERROR_INVALID_ARGUMENT, "There is no type of profiling data {}.",
               static_cast<uint32_t>(type));
  writeRecords<abi::ze_profiling_layer_info>(times, size, out);
}

void pfnDeviceGetProfilingDataProperties(ze_device_handle_t device,
                                         abi::ze_device_profiling_data_properties_t* out) {
  lookupWrapped<Device>(device);
  validate(required(out, "the properties"));
  out->extensionVersion = Version{1, 0}.packed();
}

void pfnProfilingLogGetString(ProfilingQuery::Handle /*query*/, uint32_t* size, char* out) {
  writeText("", size, out);
}

}  // namespace entry
}  // namespace

void bindProfilingEntries(abi::ze_graph_profiling_dditable_ext_t& table) {
#define ZESIM_BIND_SLOT(name, ...) ZESIM_BIND(table, name);
  ZESIM_PROFILING_SLOTS(ZESIM_BIND_SLOT)
#undef ZESIM_BIND_SLOT
}

}  // namespace zesim::sim

// The entry points of the Sysman and tools APIs (rules Z1 to Z3).
#include "sim/core/system/environment.h"
#include "sim/core/text/error.h"
#include "sim/driver/calls/strings.h"
#include "sim/driver/entries/sysman.h"
#include "sim/driver/objects/context.h"
#include "sim/driver/objects/driver.h"
#include "sim/npu/entries/entries.h"
#include "sim/npu/graphs/graph_simulator.h"
#include "zesim/abi/monitoring.h"

namespace zesim::sim {
namespace {

// The device's handle is also that of its one engine.
void checkEngine(zes_engine_handle_t engine) { lookup<Device>(reinterpret_cast<ze_device_handle_t>(engine)); }

// Without the variable a real driver has no metrics either.
ze_result_t refuseMetrics() {
  require(variable("ZET_ENABLE_METRICS") != "1", Problem::NotSimulated,
          "zesim has no metrics, which come from the device's firmware.");
  return ZE_RESULT_ERROR_UNINITIALIZED;
}

namespace entry {

using sysman::zesDeviceGet;
using sysman::zesDriverGet;
using sysman::zesInit;

void zesDeviceGetProperties(zes_device_handle_t device, zes_device_properties_t* out) {
  lookup<Device>(device);
  describeNpu(required(out, "the properties").core);
  out->numSubdevices = 0;
  writeName(out->serialNumber, "unknown");
  writeName(out->boardNumber, "unknown");
  writeName(out->brandName, "NPU");
  writeName(out->modelName, fmt::format("{}xx", profile().device->platform / 100));
  writeName(out->vendorName, "INTEL");
  writeName(out->driverVersion, toString(profile().release->version));
}

void zesDeviceEnumEngineGroups(zes_device_handle_t device, uint32_t* count, zes_engine_handle_t* engines) {
  lookup<Device>(device);
  enumerate(count, engines, 1, [&](zes_engine_handle_t& engine, size_t) {
    engine = reinterpret_cast<zes_engine_handle_t>(device);
  });
}

void zesEngineGetProperties(zes_engine_handle_t engine, zes_engine_properties_t* out) {
  checkEngine(engine);
  cleared(required(out, "the properties")).type = ZES_ENGINE_GROUP_COMPUTE_ALL;
}

// Both in microseconds.
void zesEngineGetActivity(zes_engine_handle_t engine, zes_engine_stats_t* out) {
  checkEngine(engine);
  required(out, "the result") = {busyNanoseconds() / 1000, hostNanoseconds() / 1000};
}

ze_result_t zetMetricGroupGet(zet_device_handle_t device, uint32_t* /*count*/,
                              zet_metric_group_handle_t* /*groups*/) {
  lookup<Device>(device);
  return refuseMetrics();
}

ze_result_t zetContextActivateMetricGroups(zet_context_handle_t context, zet_device_handle_t /*device*/,
                                           uint32_t /*count*/, zet_metric_group_handle_t* /*groups*/) {
  lookup<Context>(context);
  return refuseMetrics();
}

}  // namespace entry
}  // namespace

void fillMonitoringTable(std::string_view getter, ze_api_version_t version, void** slots) {
  const auto offer = [&](std::string_view table, size_t slot, uint32_t since, auto* function) {
    if (table == getter && since <= ZE_MINOR_VERSION(static_cast<uint32_t>(version)))
      slots[slot] = reinterpret_cast<void*>(function);
  };
#define ZESIM_OFFER(name, table, slot, since, arity) \
  offer(#table, slot, since, static_cast<abi::signature::name##_t*>(ZESIM_GUARDED(name)));
  ZESIM_MONITORING_ENTRY_POINTS(ZESIM_OFFER)
#undef ZESIM_OFFER
}

}  // namespace zesim::sim

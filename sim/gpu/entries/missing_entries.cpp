// No slot is null, so that a call which zesim lacks is never taken for one that the device lacks.
#include "sim/core/text/error.h"
#include "sim/gpu/entries/entries.h"
#include "zesim/abi/monitoring.h"
#include "zesim/abi/other_entry_points.h"

namespace zesim::sim {
namespace {

ze_result_t reportMissing(std::string_view name) {
  const auto body = []() -> ze_result_t {
    fail(Problem::NotSimulated, "The simulated GPU lacks this function.");
  };
  return mirroring != nullptr ? body() : enter(name, body, [] { return std::string(); });
}

// It reads no argument, so on x86-64 it can stand for a function of any.
template <CallName Name>
ze_result_t missing() {
  return reportMissing(Name.text);
}

template <typename Function>
void bindIfNull(Function*& slot, ze_result_t (*function)()) {
  if (slot == nullptr) slot = reinterpret_cast<Function*>(reinterpret_cast<void*>(function));
}

struct OtherEntry {
  std::string_view name;
  std::string_view getter;
  size_t slot;
  uint32_t since;
  ze_result_t (*otherwise)();
};
#define ZESIM_OTHER(name, api, table, slot, since) \
  OtherEntry{#name, #api "Get" #table "ProcAddrTable", slot, since, missing<#name>},
#define ZESIM_MONITORING(name, getter, slot, since, arity) \
  OtherEntry{#name, #getter, slot, since, missing<#name>},
constexpr OtherEntry kOtherEntries[] = {ZESIM_OTHER_ENTRY_POINTS(ZESIM_OTHER)
                                            ZESIM_MONITORING_ENTRY_POINTS(ZESIM_MONITORING)};

}  // namespace

void bindMissingEntries(EntryTable& table) {
#define ZESIM_MISSING(name, ...) bindIfNull(table.name, missing<#name>);
  ZESIM_ENTRY_POINTS(ZESIM_MISSING)
}

void fillOtherGpuTable(std::string_view getter, ze_api_version_t version, void** slots) {
  for (const OtherEntry& entry : kOtherEntries) {
    if (entry.getter != getter || entry.since > ZE_MINOR_VERSION(static_cast<uint32_t>(version))) continue;
    void* function =
        entry.name.starts_with("zes") ? findSysmanEntry(entry.name) : findDefaultEntry(entry.name);
    slots[entry.slot] = function != nullptr ? function : reinterpret_cast<void*>(entry.otherwise);
  }
}

}  // namespace zesim::sim

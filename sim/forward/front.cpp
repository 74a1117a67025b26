#include "sim/forward/front.h"

#include <dlfcn.h>

#include "sim/driver/calls/role.h"
#include "sim/driver/objects/chain.h"
#include "sim/forward/hooks.h"
#include "sim/forward/real_driver.h"

namespace zesim::sim {
namespace {
namespace hook {

// With this flag a loader would call through a table that each handle points to, and so past zesim (rule
// K17).
ze_result_t zeDriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t* properties) {
  const ze_result_t result = real().zeDriverGetProperties(driver, properties);
  if (result != ZE_RESULT_SUCCESS) return result;
  walkChain(properties->pNext, [](Link link) {
    if (auto* handles = link.as<abi::ze_driver_ddi_handles_ext_properties_t>()) handles->flags = 0;
  });
  return result;
}

ze_result_t zeDriverGetExtensionFunctionAddress(ze_driver_handle_t driver, const char* name, void** out) {
  const ze_result_t result = real().zeDriverGetExtensionFunctionAddress(driver, name, out);
  if (name == nullptr || out == nullptr) return result;
  void* const found = result == ZE_RESULT_SUCCESS ? *out : nullptr;
  if (found != nullptr && std::string_view(name).find("Event") != std::string_view::npos)
    expectUnknownEvents();
  void* const given = front().watchExtension(driver, name, found);
  if (given == nullptr) return result;
  *out = given;
  return ZE_RESULT_SUCCESS;
}

}  // namespace hook

EntryTable makeHooks() {
  ownTable<EntryTable> = front().simulated;
  EntryTable table;
#define ZESIM_DEFAULT(name, ...) ZESIM_HOOK_AS(table, name, byDefault);
  ZESIM_ENTRY_POINTS(ZESIM_DEFAULT)
#undef ZESIM_DEFAULT
  ZESIM_HOOK(table, zeDriverGetProperties);
  ZESIM_HOOK(table, zeDriverGetExtensionFunctionAddress);
  hookObjects(table);
  hookSubmissions(table);
  hookWaits(table);
  if (front().addHooks != nullptr) front().addHooks(table);
  return table;
}

ze_result_t simulateTable(const char* getter, DispatchTable which, ze_api_version_t version, void** slots) {
  const ze_result_t result = front().simulated.fill(which, version, slots);
  if (result == ZE_RESULT_SUCCESS && static_cast<uint32_t>(version) != kAskForProcess &&
      front().fillOtherTable != nullptr)
    front().fillOtherTable(getter, version, slots);
  return result;
}

ze_result_t forwardTable(const char* getter, DispatchTable which, ze_api_version_t version, void** slots) {
  static void* const library = openRealDriver(front().kind);
  // The simulator's table then says that there is no device.
  if (library == nullptr) return front().simulated.fill(which, version, slots);
  auto* fillReal = reinterpret_cast<TableGetter*>(dlsym(library, getter));
  if (fillReal == nullptr) return ZE_RESULT_SUCCESS;
  if (const ze_result_t result = fillReal(version, slots); result != ZE_RESULT_SUCCESS) return result;
  static const EntryTable hooks = makeHooks();
  realTable<EntryTable>.read(which, version, slots, &hooks);
  return hooks.whereAlsoIn(real()).fill(which, version, slots);
}

}  // namespace

ze_result_t fillTable(const char* getter, DispatchTable which, ze_api_version_t version,
                      void** slots) noexcept {
  // Called from within, this library is itself the driver underneath.
  static thread_local bool isInside = false;
  if (!isForwarding() || isInside || slots == nullptr || static_cast<uint32_t>(version) == kAskForProcess)
    return simulateTable(getter, which, version, slots);
  isInside = true;
  ze_result_t result = ZE_RESULT_SUCCESS;
  try {
    result = forwardTable(getter, which, version, slots);
  } catch (...) {
    result = reportRefusal(getter);
  }
  isInside = false;
  return result;
}

}  // namespace zesim::sim

#pragma once

#include <memory>

#include "sim/driver/calls/entry_table.h"

// Under `--target checked` and `shadow`, a library of zesim's is the front of a real driver. That driver's
// handles and memory go to the program as they are, so a function that zesim does not know needs no
// forwarding: its slot is the real one.
namespace zesim::sim {

class Shadow;
struct RealQueue;

// What each library says of itself.
struct Front {
  ze_device_type_t kind;
  const EntryTable& simulated;
  // Takes what the real driver gave for an extension's name, which may be null, and returns what the program
  // is to get.
  void* (*watchExtension)(ze_driver_handle_t driver, std::string_view name, void* real);
  std::unique_ptr<Shadow> (*makeShadow)(RealQueue queue);
  // For calls that only this kind of device has.
  void (*addHooks)(EntryTable& table) = nullptr;
  // For the simulator's functions that are not in an EntryTable.
  void (*fillOtherTable)(std::string_view getter, ze_api_version_t version, void** slots) = nullptr;
};
// Each driver's library defines this.
const Front& front();

// What each exported getter does, whatever the target.
ze_result_t fillTable(const char* getter, DispatchTable which, ze_api_version_t version,
                      void** slots) noexcept;

}  // namespace zesim::sim

// Defines a driver library's exports.
#define ZESIM_GETTER(getter, table)                                                                      \
  extern "C" [[gnu::visibility("default")]] ze_result_t getter(ze_api_version_t version, void** slots) { \
    return zesim::sim::fillTable(#getter, zesim::sim::DispatchTable::table, version, slots);             \
  }
#define ZESIM_CORE_GETTER(table) ZESIM_GETTER(zeGet##table##ProcAddrTable, table)
#define ZESIM_EMPTY_GETTER(getter) ZESIM_GETTER(getter, None)
#define ZESIM_DEFINE_GETTERS ZESIM_CORE_TABLES(ZESIM_CORE_GETTER) ZESIM_OTHER_GETTERS(ZESIM_EMPTY_GETTER)

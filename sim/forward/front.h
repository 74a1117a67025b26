#pragma once

#include "sim/driver/entry_table.h"

// Under `--target checked` and `shadow`, a library of zesim's is the front of a real driver. That driver's
// handles and memory go to the program as they are, so a function that zesim does not know needs no
// forwarding: its slot is the real one.
namespace zesim::sim {

struct Mirroring;
class Context;

// A submission that the checks have let through.
struct Submission {
  const Context& context;
  const Mirroring& mirrored;
  std::function<ze_result_t()> send;
  // For all that the real queue has been given.
  std::function<ze_result_t()> wait;
};

// What each library says of itself.
struct Front {
  ze_device_type_t kind;
  const EntryTable& simulated;
  // Takes what the real driver gave for an extension's name, and returns what the program is to get.
  void* (*watchExtension)(ze_driver_handle_t driver, std::string_view name, void* real) = nullptr;
  // Sends a submission that holds graphs, and compares them. Returns what `send` did.
  ze_result_t (*shadowGraphs)(const Submission& submission) = nullptr;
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

#pragma once

#include <array>

#include "sim/driver/calls/entry.h"
#include "zesim/abi/entry_points.h"

namespace zesim::sim {

#define ZESIM_ENUMERATE(name, ...) name,
enum class DispatchTable { ZESIM_CORE_TABLES(ZESIM_ENUMERATE) None };
#undef ZESIM_ENUMERATE

using TableGetter = ze_result_t(ze_api_version_t version, void** slots);

// A driver's core entry points. Those that it lacks stay null, as in Intel's driver.
struct EntryTable {
#define ZESIM_MEMBER(name, ...) abi::signature::name##_t* name = nullptr;
  ZESIM_ENTRY_POINTS(ZESIM_MEMBER)
#undef ZESIM_MEMBER

  // What a getter does: fills the loader's table, which has only the slots of `version` (rules D10 and K4).
  ze_result_t fill(DispatchTable which, ze_api_version_t version, void** slots) const noexcept;
  // Takes the functions from a table that a getter has filled, but for any that are those of `except`.
  void read(DispatchTable which, ze_api_version_t version, void* const* slots,
            const EntryTable* except = nullptr);
  // Null where the other is.
  [[nodiscard]] EntryTable whereAlsoIn(const EntryTable& other) const;
};

// Points a member of an EntryTable at the function of the same name in namespace `entry`.
#define ZESIM_BIND(table, name) (table).name = ZESIM_GUARDED(name)

template <typename Function>
struct Unsupported;
template <typename... Args>
struct Unsupported<ze_result_t(Args...)> {
  static ze_result_t call(Args... /*unused*/) { return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE; }
};
#define ZESIM_STUB(table, name) \
  (table).name = &Guarded<#name, &Unsupported<abi::signature::name##_t>::call>::call

// The entry points that every driver shares, which it may then replace.
void bindSharedEntries(EntryTable& table);
// Its parts.
void bindContextEntries(EntryTable& table);
void bindQueueEntries(EntryTable& table);
void bindListEntries(EntryTable& table);
void bindEventEntries(EntryTable& table);

}  // namespace zesim::sim

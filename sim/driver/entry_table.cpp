#include "sim/driver/entry_table.h"

#include "sim/driver/process.h"

namespace zesim::sim {

ze_result_t EntryTable::fill(DispatchTable which, ze_api_version_t version, void** slots) const noexcept {
  if (slots == nullptr) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  if (static_cast<uint32_t>(version) == kAskForProcess) {
    *slots = processAnchor();
    return ZE_RESULT_SUCCESS;
  }
  if (ZE_MAJOR_VERSION(version) != 1) return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
  const auto offer = [&](DispatchTable table, size_t slot, uint32_t since, auto* function) {
    if (table == which && since <= ZE_MINOR_VERSION(static_cast<uint32_t>(version)) && function != nullptr) {
      slots[slot] = reinterpret_cast<void*>(function);
    }
  };
#define ZESIM_OFFER(name, table, slot, since, arity) offer(DispatchTable::table, slot, since, name);
  ZESIM_ENTRY_POINTS(ZESIM_OFFER)
#undef ZESIM_OFFER
  return ZE_RESULT_SUCCESS;
}

}  // namespace zesim::sim

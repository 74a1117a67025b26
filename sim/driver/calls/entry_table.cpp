#include "sim/driver/calls/entry_table.h"

#include "sim/driver/calls/process.h"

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

void EntryTable::read(DispatchTable which, ze_api_version_t version, void* const* slots,
                      const EntryTable* except) {
  const auto take = [&]<typename Function>(DispatchTable table, size_t slot, uint32_t since,
                                           Function* EntryTable::*member) {
    if (table != which || since > ZE_MINOR_VERSION(static_cast<uint32_t>(version))) return;
    auto* function = reinterpret_cast<Function*>(slots[slot]);
    if (except == nullptr || function != except->*member) this->*member = function;
  };
#define ZESIM_TAKE(name, table, slot, since, arity) \
  take(DispatchTable::table, slot, since, &EntryTable::name);
  ZESIM_ENTRY_POINTS(ZESIM_TAKE)
#undef ZESIM_TAKE
}

EntryTable EntryTable::whereAlsoIn(const EntryTable& other) const {
  EntryTable both;
  const auto keep = [&](auto member) { both.*member = other.*member == nullptr ? nullptr : this->*member; };
#define ZESIM_KEEP(name, ...) keep(&EntryTable::name);
  ZESIM_ENTRY_POINTS(ZESIM_KEEP)
#undef ZESIM_KEEP
  return both;
}

}  // namespace zesim::sim

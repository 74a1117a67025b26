// The default context, and the runtime API that goes with it. Most of these return no result code.
#include "sim/driver/objects/context.h"
#include "sim/driver/objects/driver.h"
#include "sim/gpu/entries/entries.h"

namespace zesim::sim {
namespace {

template <typename Result, typename Give>
Result answer(std::string_view call, Result ifRefused, Give give) {
  enter(
      call, [&] { return ifRefused = give(), ZE_RESULT_SUCCESS; }, [] { return std::string(); });
  return ifRefused;
}

ze_context_handle_t defaultContext() {
  static auto* const context = publish(std::make_shared<Context>(), nullptr);
  return context;
}

namespace entry {

ze_context_handle_t zeDriverGetDefaultContext(ze_driver_handle_t driver) {
  return answer<ze_context_handle_t>(__func__, nullptr,
                                     [&] { return lookup<Driver>(driver), defaultContext(); });
}

ze_context_handle_t zerGetDefaultContext() {
  return answer<ze_context_handle_t>(__func__, nullptr, defaultContext);
}

uint32_t zerTranslateDeviceHandleToIdentifier(ze_device_handle_t device) {
  return answer(__func__, UINT32_MAX, [&] { return lookup<Device>(device), 0U; });
}

ze_device_handle_t zerTranslateIdentifierToDeviceHandle(uint32_t number) {
  return answer<ze_device_handle_t>(__func__, nullptr,
                                    [&] { return number == 0 ? machine().device : nullptr; });
}

void zerGetLastErrorDescription(const char** text) { required(text, "the result") = lastRefusal.data(); }

}  // namespace entry
}  // namespace

void* findDefaultEntry(std::string_view name) {
#define ZESIM_FIND_PLAIN(function) \
  if (name == #function) return reinterpret_cast<void*>(&entry::function)
  ZESIM_FIND_PLAIN(zeDriverGetDefaultContext);
  ZESIM_FIND_PLAIN(zerGetDefaultContext);
  ZESIM_FIND_PLAIN(zerTranslateDeviceHandleToIdentifier);
  ZESIM_FIND_PLAIN(zerTranslateIdentifierToDeviceHandle);
  return name == "zerGetLastErrorDescription"
             ? reinterpret_cast<void*>(ZESIM_GUARDED(zerGetLastErrorDescription))
             : nullptr;
}

}  // namespace zesim::sim

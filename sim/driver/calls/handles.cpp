#include "sim/driver/calls/handles.h"

#include <dlfcn.h>

namespace zesim::sim {

void refuseHandle(const void* handle, std::string_view kind) {
  refuseUnless(handle != nullptr, ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "The {} handle is null.", kind);
  throw Refusal(
      ZE_RESULT_ERROR_INVALID_NULL_HANDLE, Rule::StaleHandle,
      fmt::format("The {} handle was destroyed, or is not one. Intel's driver would use it unchecked.",
                  kind));
}

void* translateHandle(zel_handle_type_t type, void* handle) {
  // Looked up, not linked: a driver that links the loader can be handed the loader's own getters (rule K8).
  static auto* const translate = [] {
    void* loader = dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void* symbol = loader == nullptr ? nullptr : dlsym(loader, "zelLoaderTranslateHandle");
    return reinterpret_cast<decltype(&zelLoaderTranslateHandle)>(symbol);
  }();
  if (handle == nullptr) return nullptr;
  refuseUnless(translate != nullptr, ZE_RESULT_ERROR_UNKNOWN,
               "Extension functions need libze_loader.so.1 in the process.");
  void* own = nullptr;
  const ze_result_t result = translate(type, handle, &own);
  refuseUnless(result == ZE_RESULT_SUCCESS, result, "The loader does not know the handle.");
  return own;
}

}  // namespace zesim::sim

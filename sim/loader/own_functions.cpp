// The functions that a loader answers by itself.
#include <level_zero/loader/ze_loader.h>

#include "sim/loader/drivers.h"

namespace {

using zesim::loader::kApiVersion;

// The release of the real loader that this stands in for. OpenVINO chooses its way to initialise by it.
constexpr zel_version_t kLoaderVersion = {1, 27, 0};

}  // namespace

// Under a name from an assembler label, so that it cannot clash with what newer headers declare.
#define ANSWER(name, type, answer)                                    \
  [[gnu::visibility("default")]] type answer_##name() __asm__(#name); \
  type answer_##name() { return answer; }

// It has no tracing layer, and answers as a real one does while that is off.
#define NO_TRACING(name) ANSWER(name, ze_result_t, ZE_RESULT_ERROR_UNINITIALIZED)
#include "tracer_callbacks.inc"
NO_TRACING(zelTracerCreate)
NO_TRACING(zelTracerDestroy)
NO_TRACING(zelTracerSetEnabled)
NO_TRACING(zelTracerSetEpilogues)
NO_TRACING(zelTracerSetPrologues)
NO_TRACING(zelTracerResetAllCallbacks)
NO_TRACING(zelTracerDriverExtensionRegisterCallback)
NO_TRACING(zelLoaderTracingLayerRegisterExtensionCallback)
ANSWER(zelEnableTracingLayer, ze_result_t, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE)
ANSWER(zelDisableTracingLayer, ze_result_t, ZE_RESULT_SUCCESS)
ANSWER(zelLoaderZerTracingLayerInit, ze_result_t, ZE_RESULT_SUCCESS)

// Neither it nor its drivers are ever unloaded.
ANSWER(zelCheckIsLoaderInTearDown, bool, false)
ANSWER(zelLoaderContextTeardown, ze_result_t, ZE_RESULT_SUCCESS)
ANSWER(zelSetDelayLoaderContextTeardown, ze_result_t, ZE_RESULT_SUCCESS)
ANSWER(zelSetDriverTeardown, ze_result_t, ZE_RESULT_SUCCESS)
ANSWER(zelLoaderGetContext, void*, nullptr)

extern "C" {

// A program may carry its own copy of a real loader's front end, which calls these.
[[gnu::visibility("default")]] ze_result_t zeLoaderInit() { return ZE_RESULT_SUCCESS; }
[[gnu::visibility("default")]] void* zeLoaderGetTracingHandle() { return nullptr; }
[[gnu::visibility("default")]] ze_result_t zelLoaderTracingLayerInit() { return ZE_RESULT_SUCCESS; }
[[gnu::visibility("default"),
  gnu::alias("zelLoaderGetVersions")]] decltype(zelLoaderGetVersions) zelLoaderGetVersionsInternal;
[[gnu::visibility("default"),
  gnu::alias(
      "zelLoaderTranslateHandle")]] decltype(zelLoaderTranslateHandle) zelLoaderTranslateHandleInternal;

// Older front ends ask whether there is a driver, before they take the tables.
[[gnu::visibility("default")]] ze_result_t zelLoaderDriverCheck(ze_init_flags_t /*flags*/, void* /*types*/,
                                                                void* /*core*/, void* /*sysman*/,
                                                                bool* needsNewTables) {
  if (needsNewTables != nullptr) *needsNewTables = false;
  return zesim::loader::drivers().empty() ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_SUCCESS;
}

// Under a label too, since headers differ on whether it returns anything.
[[gnu::visibility("default")]] ze_result_t registerTeardown(
    void (*neverCalled)(), void (**whenTheCallerEnds)(uint32_t),
    uint32_t* index) __asm__("zelRegisterTeardownCallback");
ze_result_t registerTeardown(void (* /*neverCalled*/)(), void (**whenTheCallerEnds)(uint32_t),
                             uint32_t* index) {
  if (whenTheCallerEnds != nullptr) *whenTheCallerEnds = [](uint32_t /*index*/) {};
  if (index != nullptr) *index = 1;
  return ZE_RESULT_SUCCESS;
}

[[gnu::visibility("default")]] ze_result_t zelGetTracingLayerState(bool* isOn) {
  if (isOn == nullptr) return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
  *isOn = false;
  return ZE_RESULT_SUCCESS;
}

[[gnu::visibility("default")]] ze_result_t zelGetLoaderVersion(zel_component_version_t* version) {
  size_t one = 1;
  return version == nullptr ? ZE_RESULT_ERROR_INVALID_NULL_POINTER : zelLoaderGetVersions(&one, version);
}
[[gnu::visibility("default"),
  gnu::alias("zelGetLoaderVersion")]] decltype(zelGetLoaderVersion) zelLoaderGetVersion;

[[gnu::visibility("default")]] ze_result_t zelLoaderGetVersions(size_t* num_elems,
                                                                zel_component_version_t* versions) {
  if (num_elems == nullptr) return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
  if (versions != nullptr && *num_elems > 0) *versions = {"loader", kApiVersion, kLoaderVersion};
  *num_elems = 1;
  return ZE_RESULT_SUCCESS;
}

// Tells the runtime that this loader cannot reach hardware.
[[gnu::visibility("default")]] void zesimIsBundledLoader() {}

// This loader never wraps a handle.
[[gnu::visibility("default")]] ze_result_t zelLoaderTranslateHandle(zel_handle_type_t /*handleType*/,
                                                                    void* handleIn, void** handleOut) {
  if (handleOut == nullptr) return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
  *handleOut = handleIn;
  return ZE_RESULT_SUCCESS;
}
}

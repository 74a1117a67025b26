#include "zesim/level_zero.h"

#include <dlfcn.h>

#include <cstring>

#include "checks.h"
#include "files.h"
#include "zesim/abi/results.h"
#include "zesim/abi/zesim.h"
#include "zesim/target.h"

namespace zesim {
namespace {

constexpr const char* kLoaderName = "libze_loader.so.1";

std::string ownDrivers() {
  const auto npu = detail::libraryFolder() / abi::kNpuDriver;
  const auto gpu = detail::libraryFolder() / abi::kGpuDriver;
  return exists(gpu) ? npu.string() + ',' + gpu.string() : npu.string();
}

bool driverListHas(const char* text) {
  const char* drivers = std::getenv(kDriversVariable);
  return drivers != nullptr && std::strstr(drivers, text) != nullptr;
}

// As under `zesim run`, which has made the choice.
bool listsOwnDrivers() { return driverListHas("libze_zesim_"); }

void* openForSimulator() {
  const bool chosen = listsOwnDrivers();
  if (!chosen) setenv(kDriversVariable, ownDrivers().c_str(), 1);
  // A process can have only one loader, so one that the program has opened comes first.
  if (void* loader = dlopen(kLoaderName, RTLD_NOW | (chosen ? 0 : RTLD_NOLOAD))) return loader;
  void* bundled = dlopen((detail::libraryFolder() / "zesim" / kLoaderName).c_str(), RTLD_NOW);
  if (bundled == nullptr)
    throw Error(fmt::format("This zesim is incomplete: {}", dlerror()), ZE_RESULT_ERROR_UNINITIALIZED);
  return bundled;
}

void setOrUnset(const char* variable, const std::string& value) {
  value.empty() ? unsetenv(variable) : setenv(variable, value.c_str(), 1);
}

void chooseDrivers(Target target) {
  const std::string real = foreignDrivers();
  // An empty value would crash the loader (rule K1).
  if (target == Target::Hardware) return setOrUnset(kDriversVariable, real);
  const bool chosen = listsOwnDrivers() && (real.empty() || !driverListHas(real.c_str()));
  setOrUnset(abi::kRealDriversVariable, real);
  if (!chosen) setenv(kDriversVariable, ownDrivers().c_str(), 1);
}

void* openForHardware(Target target) {
  chooseDrivers(target);
  void* loader = dlopen(kLoaderName, RTLD_NOW);
  if (loader == nullptr) {
    throw Error(fmt::format("The target is {}, but no device was found: {}", nameOf(target), dlerror()),
                ZE_RESULT_ERROR_UNINITIALIZED);
  }
  detail::require(dlsym(loader, "zesimIsBundledLoader") == nullptr,
                  "The target is {}, but the Level Zero loader is zesim's own. Take its folder off "
                  "LD_LIBRARY_PATH, or start the program with `zesim run`.",
                  nameOf(target));
  return loader;
}

LevelZero load() {
  const Target target = currentTarget();
  void* loader = target == Target::Sim ? openForSimulator() : openForHardware(target);
#define ZESIM_FIND(name, ...) reinterpret_cast<abi::signature::name##_t*>(dlsym(loader, #name)),
  const LevelZero ze{ZESIM_ENTRY_POINTS(ZESIM_FIND)};
#undef ZESIM_FIND
  if (const ze_result_t result = ze.zeInit(0); result != ZE_RESULT_SUCCESS) {
    throw Error(fmt::format("The target is {}, but no device was found: zeInit gave {}.", nameOf(target),
                            abi::resultName(result)),
                result);
  }
  return ze;
}

}  // namespace

const LevelZero& levelZero() {
  static const LevelZero loaded = load();
  return loaded;
}

}  // namespace zesim

// Linked into a second build of a driver, in place of getenv. That one is set up by FOREIGN_SCHEDULE,
// FOREIGN_DRIVER and so on, and knows nothing of the zesim in front of it.
#include <string>

// NOLINTBEGIN: the linker's names
extern "C" char* __real_getenv(const char* name);

extern "C" const char* __wrap_getenv(const char* name) {
  constexpr std::string_view kPrefix = "ZESIM_";
  const std::string_view wanted = name;
  if (wanted == "ZESIM_TARGET") return "sim";
  // FOREIGN_FAULT is the shell's.
  if (wanted == "ZESIM_FAULT") return nullptr;
  if (!wanted.starts_with(kPrefix) || wanted == "ZESIM_CACHE_DIR") return __real_getenv(name);
  return __real_getenv(("FOREIGN_" + std::string(wanted.substr(kPrefix.size()))).c_str());
}
// NOLINTEND

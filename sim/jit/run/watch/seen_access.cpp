#include "sim/jit/run/watch/seen_access.h"

namespace zesim::sim::jit {

std::string titleOfMemory(const Launch& launch, const SeenAccess& access) {
  const KernelDescription& kernel = launch.description();
  if (access.origin >= kFirstVariable) return "the " + kernel.variables[access.origin - kFirstVariable].title;
  if (access.origin < kernel.parameters.size()) return kernel.argumentTitle(access.origin);
  return fmt::format("{} memory behind a pointer of unknown origin",
                     std::array{"global", "local", "private"}[static_cast<size_t>(access.space)]);
}

std::string titleOfByte(const Launch& launch, const SeenAccess& access, uint64_t address) {
  if (access.origin == kLostOrigin) return titleOfMemory(launch, access);
  const bool isArgument = access.origin < launch.arguments.size() && access.space == Space::Global;
  const uint64_t start = isArgument ? launch.arguments[access.origin].address() : access.start;
  return fmt::format("byte {} of {}", static_cast<int64_t>(address - start), titleOfMemory(launch, access));
}

std::string madeAt(const std::string& source) { return source.empty() ? "" : " at " + source; }

}  // namespace zesim::sim::jit

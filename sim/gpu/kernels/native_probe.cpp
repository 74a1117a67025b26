#include "sim/gpu/kernels/native_probe.h"

#include <atomic>

#include "sim/core/findings/findings.h"
#include "sim/driver/calls/entry.h"

namespace zesim::sim {
namespace {

constexpr std::string_view kOnlySpirv =
    "The module is a native binary for a real GPU, which is not simulated: zesim runs only SPIR-V.";

constinit std::atomic<bool> awaitsSpirv = false;

[[gnu::destructor]] void reportMissingFallback() {
  if (awaitsSpirv)
    report(Rule::NotSimulated, "zeModuleCreate: {} The program offered none in its place.", kOnlySpirv);
}

}  // namespace

void refuseIfForRealGpu(std::span<const std::byte> binary) {
  const std::string_view text(reinterpret_cast<const char*>(binary.data()), binary.size());
  if (!text.starts_with("\177ELF") && !text.starts_with("!<arch>")) return;
  // Under a real driver, that one runs it.
  if (mirroring == nullptr) awaitsSpirv = true;
  refuse(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "{}", kOnlySpirv);
}

void noteSpirvModule() { awaitsSpirv = false; }

}  // namespace zesim::sim

#include "sim/gpu/kernels/kernel_simulator.h"

#include <fmt/ranges.h>

#include <cstring>

#include "sim/driver/objects/simulator.h"
#include "sim/gpu/memory/device_memory.h"
#include "sim/gpu/memory/memory_finder.h"
#include "sim/jit/run/violations.h"

namespace zesim::sim {
namespace {

Mode modeOf(const jit::Footprint::Part& part) {
  if (part.isAtomic) return part.writes ? Mode::AtomicWrite : Mode::AtomicRead;
  return part.writes ? Mode::Write : Mode::Read;
}

// With the counts that memory holds now.
jit::Launch settled(const KernelPayload& payload) {
  const Grid& grid = payload.grid;
  ze_group_count_t counts{};
  uint32_t launches = UINT32_MAX;
  if (grid.launches != nullptr) std::memcpy(&launches, grid.launches, sizeof launches);
  if (grid.position < launches) std::memcpy(&counts, grid.counts, sizeof counts);
  jit::Launch launch = payload.launch;
  launch.groups = {counts.groupCountX, counts.groupCountY, counts.groupCountZ};
  refuseUnless(countGroups(launch) <= kMostGroups, ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION,
               "An indirect launch finds {} groups, which are too many.", fmt::join(launch.groups, " x "));
  return launch;
}

// Whether the checks need a kernel's bytes to tell that it kept to what its memory allows.
bool isProtected(const Access& access) {
  return access.allocation->allows != ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE;
}

class KernelSimulator final : public Simulator {
  std::shared_ptr<const void> openMemory() override { return openDeviceMemory(); }

  Completion compute(const Command& command, const Request& request) override {
    const KernelPayload& payload = *command.as<LaunchKernel>()->payload;
    MemoryFinder memory(command, *payload.context, request.job);
    jit::Footprint footprint(jit::Footprint::Keeps::Overwritten);
    std::string printed;
    std::optional<jit::Launch> indirect;
    const jit::Launch& launch =
        payload.grid.counts == nullptr ? payload.launch : indirect.emplace(settled(payload));
    const bool wantsBytes = request.wantsBytes || std::ranges::any_of(command.accesses, isProtected);
    launch
        .run({[&](uint64_t address, bool isIndirect) { return memory.find(address, isIndirect); },
              wantsBytes ? &footprint : nullptr, nullptr, &printed})
        .report(launch);
    if (!printed.empty()) {
      std::fwrite(printed.data(), 1, printed.size(), stdout);
      std::fflush(stdout);
    }
    Completion completion{.leftUnchanged = [before = footprint.takeOverwritten()](
                                               ByteRange bytes) { return before.isUnchanged(bytes); },
                          .reached = memory.reached()};
    for (jit::Footprint::Part& part : footprint.parts())
      completion.touches.push_back(payload.touchOf(std::move(part)));
    for (const Access& access : command.accesses) {
      if (wantsBytes && access.mode == Mode::Read)
        completion.touches.push_back({ByteSet(access.view), Mode::Read, std::string(access.role)});
    }
    return completion;
  }
};

}  // namespace

Touch KernelPayload::touchOf(jit::Footprint::Part part) const {
  const char* other = part.origin <= jit::kLostOrigin ? "indirect pointer" : "program-scope variable";
  const Mode mode = modeOf(part);
  return {std::move(part.bytes), mode, part.origin < roles->size() ? (*roles)[part.origin] : other};
}

std::unique_ptr<Backend> makeKernelSimulator() { return std::make_unique<KernelSimulator>(); }

}  // namespace zesim::sim

#include "sim/gpu/kernel_simulator.h"

#include <map>

#include "sim/driver/simulator.h"

namespace zesim::sim {
namespace {

// Tells a running kernel what lies behind the pointers that could not be traced to an argument's allocation.
class MemoryFinder {
 public:
  MemoryFinder(const Command& command, const Context& context, uint64_t job)
      : command_(command), context_(context), job_(job) {}

  jit::Found find(uint64_t address, bool isIndirect) {
    const auto* pointer = std::bit_cast<const void*>(address);
    for (const Access& access : command_.accesses) {
      if (access.allocation->holds(pointer)) return {extentOf(*access.allocation)};
    }
    auto allocation = context_.find(pointer);
    if (!allocation) {
      const auto found = process().memory.find(pointer);
      if (found.empty() || !found[0].isFreed()) return {};
      allocation = found[0].allocation;
      if (!allocation || job_ > allocation->lastJobAllowed) return {.freedBytes = found[0].size};
    }
    const std::scoped_lock lock(mutex_);
    held_[allocation] |= isIndirect;
    return {extentOf(*allocation)};
  }

  // In the order in which they were allocated.
  [[nodiscard]] std::vector<std::shared_ptr<Allocation>> reached() const {
    std::vector<std::shared_ptr<Allocation>> all;
    for (const auto& [allocation, isIndirect] : held_) {
      if (isIndirect) all.push_back(allocation);
    }
    std::ranges::sort(all, {}, &Allocation::id);
    return all;
  }

 private:
  const Command& command_;
  const Context& context_;
  uint64_t job_;
  std::mutex mutex_;
  // Until the end, in case another thread frees one meanwhile.
  std::map<std::shared_ptr<Allocation>, bool> held_;
};

Mode modeOf(const jit::Footprint::Part& part) {
  if (part.isAtomic) return part.writes ? Mode::AtomicWrite : Mode::AtomicRead;
  return part.writes ? Mode::Write : Mode::Read;
}

class KernelSimulator final : public Simulator {
  Completion compute(const Command& command, const Request& request) override {
    const KernelPayload& payload = *command.as<LaunchKernel>()->payload;
    MemoryFinder memory(command, *payload.context, request.job);
    jit::Footprint footprint;
    payload.launch.run([&](uint64_t address, bool isIndirect) { return memory.find(address, isIndirect); },
                       request.wantsBytes ? &footprint : nullptr);
    Completion completion{.overwritten = footprint.takeOverwritten(), .reached = memory.reached()};
    for (jit::Footprint::Part& part : footprint.parts()) {
      const char* other = part.origin == jit::kLostOrigin ? "indirect pointer" : "program-scope variable";
      completion.touches.push_back(
          {std::move(part.bytes), modeOf(part),
           part.origin < payload.roles->size() ? (*payload.roles)[part.origin] : other});
    }
    return completion;
  }
};

}  // namespace

std::unique_ptr<Backend> makeKernelSimulator() { return std::make_unique<KernelSimulator>(); }

}  // namespace zesim::sim

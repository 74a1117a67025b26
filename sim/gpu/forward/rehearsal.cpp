#include "sim/gpu/forward/rehearsal.h"

#include "sim/driver/objects/driver.h"
#include "sim/forward/hooks.h"
#include "sim/forward/shadow.h"
#include "sim/gpu/kernels/kernel_simulator.h"
#include "sim/gpu/memory/memory_finder.h"

namespace zesim::sim {
namespace {

KernelOutput outputOf(const KernelPayload& payload, const jit::Footprint::Part& part, const Touch& touch) {
  using enum ElementType;
  // In the order of jit::Element, after Bytes.
  constexpr std::array kTypes = {U8, I16, I32, I64, F16, F32, F64};
  KernelOutput output{touch.role, touch.bytes, touch.bytes.begin()->begin};
  if (part.origin < payload.launch.arguments.size())
    output.origin = payload.launch.arguments[part.origin].address();
  if (part.element != jit::Element::Bytes) output.type = kTypes[static_cast<size_t>(part.element) - 1];
  return output;
}

// A kernel whose course is in doubt may write other bytes on the device: any of an allocation that it can
// reach, unless here it only read that one.
ByteSet mayBeWritten(const Command& kernel, const Completion& completion) {
  std::vector<std::shared_ptr<Allocation>> allocations = completion.reached;
  for (const Access& access : kernel.accesses) allocations.push_back(access.allocation);
  std::vector<ByteRange> ranges;
  for (const auto& allocation : allocations) {
    const ByteRange whole = allocation->range();
    const auto isTouched = [&](bool byWrite) {
      return std::ranges::any_of(completion.touches, [&](const Touch& touch) {
        return writes(touch.mode) == byWrite && touch.bytes.meets(ByteSet(std::vector{whole}));
      });
    };
    if (isTouched(true) || !isTouched(false)) ranges.push_back(whole);
  }
  return ByteSet(std::move(ranges));
}

bool pollsMemory(const jit::KernelDescription& kernel) {
  return std::ranges::count(kernel.collectives, jit::Collective::Kind::Poll, &jit::Collective::kind) > 0;
}

}  // namespace

std::optional<Completion> Rehearsal::play(const SharedCommand& command) {
  Played played{command};
  played.rounds = !played_.empty() && played_.back().rounds;
  std::optional<Completion> completion =
      command->as<LaunchKernel>() != nullptr ? playKernel(played) : playTransfer(*command);
  if (!completion) return completion;
  for (const Touch& touch : completion->touches) {
    if (writes(touch.mode)) played.written = played.written.with(touch.bytes);
    if (touch.mode != Mode::Write && played.doubt.empty() && touch.bytes.meets(undetermined_))
      played.doubt = "its inputs depend on the order of atomics, or on a timestamp";
  }
  if (!played.doubt.empty() && command->as<LaunchKernel>() != nullptr)
    played.written = played.written.with(mayBeWritten(*command, *completion));
  const bool isDetermined = played.doubt.empty() && command->as<WriteTimestamp>() == nullptr;
  undetermined_ = isDetermined ? undetermined_.without(played.written) : undetermined_.with(played.written);
  if (!isDetermined) played.outputs.clear();
  completion->leftUnchanged = memory_.takeChanges();
  played_.push_back(std::move(played));
  return completion;
}

Completion Rehearsal::playTransfer(const Command& command) {
  // Ordinary memory may move until both sides are there.
  for (const Access& access : command.accesses) memory_.window(spanOf(access.view), false);
  Command moved = command;
  for (Access& access : moved.accesses)
    access.view.data += memory_.window(spanOf(access.view), writes(access.mode)).shift;
  Completion completion = machine().personality.backend->run(moved, {});
  for (const Access& access : command.accesses)
    completion.touches.push_back({ByteSet(access.view), access.mode});
  return completion;
}

std::optional<Completion> Rehearsal::playKernel(Played& played) {
  const KernelPayload& payload = *played.command->as<LaunchKernel>()->payload;
  giveUpUnless(payload.obstacle.empty(), "It has {}. {}", *played.command->title, payload.obstacle);
  const jit::KernelDescription& kernel = payload.launch.description();
  jit::Footprint footprint(jit::Footprint::Keeps::Elements);
  Completion completion;
  const jit::Violations violations = runKernel(*played.command, footprint, completion);
  giveUpUnless(!violations.has(Rule::KernelNeverEnds) || !pollsMemory(kernel),
               "Its {} may be waiting for the host, or for another kernel.", *played.command->title);
  violations.report(payload.launch);
  for (const Rule harmful : {Rule::KernelOutsideAllocation, Rule::UseAfterFree, Rule::KernelNeverEnds}) {
    if (violations.has(harmful)) return std::nullopt;
  }
  played.rounds |= kernel.computesWithFloats;
  if (kernel.dependsOnOrder) played.doubt = "they depend on the order of its atomics";
  if (!violations.empty()) played.doubt = "it broke a rule, and the simulator skipped what the device does";
  std::vector<jit::Footprint::Part> parts = footprint.parts();
  for (jit::Footprint::Part& part : parts) {
    const Touch& touch = completion.touches.emplace_back(payload.touchOf(part));
    if (part.writes) played.outputs.push_back(outputOf(payload, part, touch));
  }
  std::ranges::stable_sort(played.outputs, std::greater(), &KernelOutput::type);
  return completion;
}

jit::Violations Rehearsal::runKernel(const Command& command, jit::Footprint& footprint,
                                     Completion& completion) {
  const jit::Launch& launch = command.as<LaunchKernel>()->payload->launch;
  MemoryFinder finder(command, context_, UINT64_MAX);
  // No exception may pass through compiled code.
  std::mutex mutex;
  std::exception_ptr failure;
  const auto orEmpty = [&](const auto& ask) -> decltype(ask()) {
    try {
      return ask();
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failure = std::current_exception();
      return {};
    }
  };
  const auto find = [&](uint64_t address, bool isIndirect) {
    const jit::Found found = finder.find(address, isIndirect);
    giveUpUnless(found.allocation.bytes > 0 || found.freedBytes > 0 || !mayBeKnownToTheDevice(address),
                 "Its {} uses memory that zesim did not see allocated.", *command.title);
    return found;
  };
  jit::Violations violations = launch.run(
      {[&](uint64_t address, bool isIndirect) { return orEmpty([&] { return find(address, isIndirect); }); },
       &footprint,
       [&](jit::Extent access, bool writes) {
         return orEmpty([&] { return redirect(*launch.program, access, writes); });
       }});
  if (failure) std::rethrow_exception(failure);
  completion.reached = finder.reached();
  return violations;
}

jit::Window Rehearsal::redirect(const jit::Program& program, jit::Extent access, bool writes) {
  for (size_t i = 0; i < program.variables().size(); ++i) {
    if (!program.variables()[i].holds(access.start, access.bytes)) continue;
    const jit::Variable& variable = program.module().variables[i];
    giveUpUnless(variable.isConstant, "It uses the program-scope variable '{}', of which zesim has no copy.",
                 variable.title);
    return {program.variables()[i]};
  }
  return memory_.window({access.start, access.start + access.bytes}, writes);
}

bool Rehearsal::mayBeKnownToTheDevice(uint64_t address) const {
  auto* pointer = std::bit_cast<std::byte*>(address);
  if (!process().memory.find(pointer).empty()) return false;
  ze_memory_allocation_properties_t allocation{ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  ze_device_memory_access_properties_t access{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
  real().zeMemGetAllocProperties(context_.real.handle, pointer, &allocation, nullptr);
  real().zeDeviceGetMemoryAccessProperties(context_.real.device, &access);
  return context_.real.hasUnseenMemory || allocation.type != ZE_MEMORY_TYPE_UNKNOWN ||
         (access.sharedSystemAllocCapabilities != 0 && isMapped(pointer - address % kPageSize, 1));
}

}  // namespace zesim::sim

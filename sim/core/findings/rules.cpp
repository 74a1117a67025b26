#include "sim/core/findings/rules.h"

#include <algorithm>
#include <array>

namespace zesim::sim {
namespace {

constexpr auto kRules = std::to_array<RuleInfo>({
    {Rule::ViewOutsideAllocation, "view-outside-allocation", Severity::Error, Cause::Misuse,
     "The strides of a graph argument reach beyond its allocation. Intel's driver checks only the dense size "
     "and would run the job. zesim does not run it, and its wait gives DEVICE_LOST."},
    {Rule::CopyOutsideAllocation, "copy-outside-allocation", Severity::Error, Cause::Misuse,
     "A copy, fill or timestamp runs past the end of an allocation. Intel's driver checks only where it "
     "starts. zesim does not run the job, and its wait gives DEVICE_LOST."},
    {Rule::ImportUnmapped, "import-unmapped", Severity::Error, Cause::Misuse,
     "A job uses imported memory, or on the GPU ordinary memory, that the process unmapped before the job "
     "ran. zesim does not run it, and its wait gives DEVICE_LOST."},
    {Rule::StrideWraps, "stride-wraps", Severity::Error, Cause::Misuse,
     "A stride times the element size does not fit in 32 bits. Intel's driver drops the upper bits, and so "
     "steps by a different amount."},
    {Rule::StridesIgnored, "strides-ignored", Severity::Error, Cause::Misuse,
     "A list mutation, or on driver 1.30.0 a set call, gave non-dense strides to an argument that was not "
     "named in NPU_ENABLE_STRIDES_FOR. The call succeeds, but the argument is accessed as if it were dense."},
    {Rule::OutputOverlapsItself, "output-overlaps-itself", Severity::Error, Cause::Misuse,
     "An output's strides give two of its elements the same address, as a stride of 0 does. Which value "
     "stays there is not defined."},
    {Rule::ShapeAboveBound, "shape-above-bound", Severity::Error, Cause::Misuse,
     "The shape argument of a bounded input holds a length above its upper bound. Intel's driver knows "
     "nothing of shapes, and would run the job. zesim does not run it, and its wait gives DEVICE_LOST."},
    {Rule::ShapeMismatch, "shape-mismatch", Severity::Error, Cause::Misuse,
     "The shape of a bounded argument is at odds with its static axes, its strides, its allocation, or what "
     "the model's layers can take. zesim does not run the job, and its wait gives DEVICE_LOST."},
    {Rule::KernelOutsideView, "kernel-outside-view", Severity::Error, Cause::Misuse,
     "A kernel touched memory in the allocation of an argument, but outside the rows declared for it, as "
     "when it forgets a row stride. A device would use the neighbour's data. zesim skips the access, and a "
     "read gives 0."},
    {Rule::KernelOutsideAllocation, "kernel-outside-allocation", Severity::Error, Cause::Misuse,
     "A kernel went outside the allocation, the local memory or the variable that its pointer came from. "
     "zesim skips the access."},
    {Rule::KernelMisaligned, "kernel-misaligned", Severity::Error, Cause::Misuse,
     "A kernel used an address that is not aligned as its type demands, as with a vector load from a row "
     "whose pitch is no multiple of the vector. zesim skips the access."},
    {Rule::KernelWritesConstant, "kernel-writes-constant", Severity::Error, Cause::Misuse,
     "A kernel wrote to one of its module's constants. zesim skips the access."},
    {Rule::KernelBeyond4Gib, "kernel-beyond-4-gib", Severity::Error, Cause::Misuse,
     "A kernel reached 4 GiB or more past one of its arguments, and its module was built without "
     "`-ze-opt-greater-than-4GB-buffer-required`. The product would cut the offset to 32 bits. zesim skips "
     "the access."},
    {Rule::BadBlockAccess, "bad-block-access", Severity::Error, Cause::Misuse,
     "The base, width, height, pitch or column of a 2-D block access is one that the device does not allow, "
     "or the sub-group is not a full one of 16. A device gives undefined values; zesim makes the access as "
     "it was written."},
    {Rule::BarrierDivergence, "barrier-divergence", Severity::Error, Cause::Misuse,
     "Only part of a group reached a barrier, or a function that needs all of its group or sub-group. A "
     "device may hang; zesim lets those work-items go on."},
    {Rule::KernelAssert, "kernel-assert", Severity::Error, Cause::Misuse,
     "An `assert` in a kernel failed. The message has its text. zesim stops the work-item's group."},
    {Rule::KernelTrap, "kernel-trap", Severity::Error, Cause::Misuse,
     "A work-item reached a trap, or code that its compiler had marked unreachable. zesim stops its group."},
    {Rule::KernelNeverEnds, "kernel-never-ends", Severity::Error, Cause::Misuse,
     "A kernel's loops took more rounds than `--kernel-rounds` allows. A device would hang; zesim stops the "
     "launch."},
    {Rule::DataRace, "data-race", Severity::Error, Cause::Misuse,
     "Under `--check races`: two work-items touch one byte, one of them writes, and no barrier, atomic or "
     "fence of enough scope orders them."},
    {Rule::UninitialisedRead, "uninitialised-read", Severity::Error, Cause::Misuse,
     "Under `--check uninitialised`: memory that nothing wrote decides a branch or an address, or a value "
     "computed from it reaches the host."},
    {Rule::HostAccess, "host-access", Severity::Error, Cause::Misuse,
     "Under `--check host-access`: the host touched a GPU's device memory. Beside a discrete GPU the program "
     "would crash; here it goes on."},
    {Rule::BadRegionCopy, "bad-region-copy", Severity::Error, Cause::Misuse,
     "A region copy on the GPU has regions of different sizes, rows wider than their pitch, or a source that "
     "overlaps its destination. Intel's driver checks none of that, and zesim copies as it would."},
    {Rule::ReadAfterWrite, "read-after-write", Severity::Error, Cause::Misuse,
     "A command reads bytes that an earlier one writes, and no barrier, event or wait orders the two. On a "
     "device it may read the old values."},
    {Rule::WriteAfterRead, "write-after-read", Severity::Error, Cause::Misuse,
     "A command writes bytes that an earlier one reads, and no barrier, event or wait orders the two. On a "
     "device the earlier one may read the new values."},
    {Rule::WriteAfterWrite, "write-after-write", Severity::Error, Cause::Misuse,
     "Two commands write different values to the same bytes, and no barrier, event or wait orders them. On a "
     "device either may be last."},
    {Rule::InputChangedInFlight, "input-changed-in-flight", Severity::Error, Cause::Misuse,
     "Under `--job-time`, an input of a graph or a copy changed while the job was in flight. A device may "
     "read the old values, the new ones, or some of each."},
    {Rule::FreedInFlight, "freed-in-flight", Severity::Error, Cause::Misuse,
     "GPU memory was freed before the program had waited for a job that uses it. The device may fault. Wait "
     "first, or free it with the blocking or deferred policy of `zeMemFreeExt`."},
    {Rule::UseAfterFree, "use-after-free", Severity::Error, Cause::Misuse,
     "A call or a kernel used memory that had been freed. On a device a later allocation may have taken its "
     "place. zesim refuses the call, skips the access, or runs a recorded list on memory that it has kept."},
    {Rule::UndeclaredIndirectAccess, "undeclared-indirect-access", Severity::Error, Cause::Misuse,
     "A kernel reached an allocation that is none of its arguments, with neither `zeKernelSetIndirectAccess` "
     "nor `zeContextMakeMemoryResident`. A discrete GPU may fault, or lose the writes."},
    {Rule::ProtectedMemory, "protected-memory", Severity::Error, Cause::Misuse,
     "A command wrote virtual memory that is mapped read-only, or used some that is mapped with no access. A "
     "device would fault; zesim lets it happen."},
    {Rule::StaleHandle, "stale-handle", Severity::Error, Cause::Misuse,
     "A call got a handle that was destroyed, is of another kind, or never came from this driver. Intel's "
     "driver would use it unchecked; zesim answers INVALID_NULL_HANDLE."},
    {Rule::HardwareDiffers, "hardware-differs", Severity::Error, Cause::Device,
     "The result of a graph or a kernel on the device lies further from the simulator's than `--tolerance` "
     "allows. Either may be the one that is wrong."},
    {Rule::CompilerCrashed, "compiler-crashed", Severity::Error, Cause::Device,
     "Under `--compiler intel`, Intel's compiler crashed on a graph in each of three tries, or hung. On a "
     "device it runs inside the application, and takes it down. zesim refuses the graph."},
    {Rule::NotSimulated, "not-simulated", Severity::Error, Cause::NotSimulated,
     "The program asked for something that zesim cannot do. This says nothing against the program, and a "
     "real NPU may well accept it."},
    {Rule::SimulatorBug, "simulator-bug", Severity::Error, Cause::SimulatorBug,
     "zesim itself failed. Please report it, with the message."},
    {Rule::BadSetting, "bad-setting", Severity::Error, Cause::Misuse,
     "A ZESIM_ variable has a value that zesim does not know, so the driver offers no device; a --view names "
     "no pointer; or a file for --dump or --trace could not be written."},
    {Rule::RequirementUnmet, "requirement-unmet", Severity::Error, Cause::Misuse,
     "Something named with --require never happened, or under `no-fallback` a program went on without a "
     "graph or a layer that the NPU refused."},
    {Rule::HardwareDiffersInGap, "hardware-differs-in-gap", Severity::Warning, Cause::Device,
     "While a job ran on the device, a byte changed between the elements of a graph's output, or beside a "
     "kernel's results. The host or another queue may rightly have written it."},
    {Rule::CompilerWouldCrash, "compiler-would-crash", Severity::Warning, Cause::Device,
     "By the built-in rules, Intel's compiler would crash on a graph, and take the application down. zesim "
     "refuses the graph."},
    {Rule::OwnCompilerHidden, "own-compiler-hidden", Severity::Warning, Cause::NotSimulated,
     "OpenVINO asked for the NPU compiler that lies beside it, which zesim hides, and then sent the driver "
     "no graph. A program that sets NPU_COMPILER_TYPE to PLUGIN fails so. Leave it unset, or set it to "
     "DRIVER."},
    {Rule::HalfRange, "fp16-range", Severity::Warning, Cause::Device,
     "A value left the range of fp16, in which the NPU computes, and became 65504 or -65504. The message "
     "names the first layer of the run where that can change a result."},
    {Rule::PrecisionLoss, "precision-loss", Severity::Warning, Cause::Device,
     "Under `--numerics`: an output lies further from its value in f32 than `--tolerance` allows. The "
     "message names the layer to blame, and a remedy that zesim has tried."},
    {Rule::IntegerRange, "integer-range", Severity::Warning, Cause::Device,
     "A 64-bit integer does not fit the 32 bits in which the NPU holds it. What the device makes of it is "
     "not known; zesim keeps it whole."},
    {Rule::IndexOutOfRange, "index-out-of-range", Severity::Warning, Cause::Misuse,
     "A gather or a scatter got an index outside its data. zesim reads zeros and drops the write, but the "
     "device does not check."},
    {Rule::HigherPrecisionUnused, "higher-precision-unused", Severity::Warning, Cause::Misuse,
     "A name in `compute-layers-with-higher-precision` matches no layer. Intel's compiler refuses one that "
     "is no type of op."},
    {Rule::StateInitializerDropped, "state-initializer-dropped", Severity::Warning, Cause::Device,
     "A model gives a state a first value other than zero. Intel's compiler drops it, and so does zesim, so "
     "results differ from the CPU's until the program sets the state."},
    {Rule::ShapeBelowBound, "shape-below-bound", Severity::Warning, Cause::Misuse,
     "A bounded input is shorter than its lower bound. OpenVINO lets that through, and zesim computes it, "
     "but the compiler may have relied on the bound."},
    {Rule::MisalignedAddress, "misaligned-address", Severity::Warning, Cause::Misuse,
     "An argument's address is not a multiple of its element size, as when an offset in elements is added to "
     "a byte pointer."},
    {Rule::OutputOverlapsInput, "output-overlaps-input", Severity::Warning, Cause::Misuse,
     "An output shares some elements with an input, and is not exactly the same view. zesim reads all inputs "
     "first; the device may overwrite what it has yet to read."},
    {Rule::OrderNotPromised, "order-not-promised", Severity::Warning, Cause::Misuse,
     "Two commands on one NPU queue touch the same bytes, one writes, and only their place in the queue "
     "orders them. Intel's NPU keeps the order within a list, and starts lists in order, but Level Zero "
     "promises neither."},
    {Rule::RunOnFreedMemory, "run-on-freed-memory", Severity::Warning, Cause::Misuse,
     "A list was submitted after NPU memory that it uses had been freed. The list keeps that memory alive, "
     "so the job runs."},
    {Rule::FreedBeforeWait, "freed-before-wait", Severity::Warning, Cause::Misuse,
     "NPU memory was freed before the program had waited for a job that uses it. The job keeps it alive."},
    {Rule::FenceNotReset, "fence-not-reset", Severity::Warning, Cause::Misuse,
     "A fence was submitted again without a reset. Once it is signalled, a wait for it returns at once, "
     "before the job has run, and hides any failure."},
    {Rule::StridesDropped, "strides-dropped", Severity::Warning, Cause::Misuse,
     "A set call dropped strides that no append had used. Every set call does that, so pass the address and "
     "the strides in one chain."},
    {Rule::StaleStrides, "stale-strides", Severity::Warning, Cause::Misuse,
     "On driver 1.30.0, an argument ran with strides from an earlier binding. That release keeps them where "
     "later ones go back to dense. Pass dense strides explicitly."},
    {Rule::PropertyUnfilled, "property-unfilled", Severity::Warning, Cause::Misuse,
     "The strides property was chained where the driver does not fill it: to a graph's properties, to "
     "metadata, or to argument properties with the stype of another version."},
    {Rule::IgnoredByDriver, "ignored-by-driver", Severity::Warning, Cause::Misuse,
     "A call chained a structure that would change its behaviour, and that Intel's NPU driver passes over. "
     "So does zesim."},
    {Rule::UnlockedUse, "unlocked-use", Severity::Warning, Cause::Misuse,
     "Two threads used one list or graph at once, or one replaced an argument that the other had set and not "
     "yet appended. Intel's driver has no lock there."},
    {Rule::ReliesOnLockStep, "relies-on-lock-step", Severity::Warning, Cause::Misuse,
     "Under `--check races`: two lanes of one sub-group share memory with no barrier. That works only while "
     "the device and its compiler keep them in step."},
    {Rule::NarrowAtomicScope, "narrow-atomic-scope", Severity::Warning, Cause::Misuse,
     "Under `--check races`: two of SYCL's atomics touch one byte, and the scope of one leaves out the "
     "other. That works only while the device ignores the scope."},
    {Rule::MemoryLeak, "memory-leak", Severity::Warning, Cause::Misuse,
     "Under `--check leaks`: memory had not been freed when its context or its process ended."},
    {Rule::JobNeverWaitedFor, "job-never-waited-for", Severity::Warning, Cause::Misuse,
     "A queue was destroyed, or the process ended, with a job that nothing had waited for. On the late "
     "schedule its results may never have been computed."},
    {Rule::StridesNeverBound, "strides-never-bound", Severity::Warning, Cause::Misuse,
     "A graph was compiled with NPU_ENABLE_STRIDES_FOR, and ran on dense arguments alone. OpenVINO copies an "
     "ROI in silence when it cannot pass strides."},
    {Rule::ViewNeverUsed, "view-never-used", Severity::Warning, Cause::Misuse,
     "No kernel was launched under the name that a --view gives, so that view checked nothing."},
    {Rule::NothingRan, "nothing-ran", Severity::Warning, Cause::Misuse,
     "The command ended without running a job on the simulated device. Frameworks fall back to the CPU "
     "without saying so."},
    {Rule::NotChecked, "not-checked", Severity::Note, Cause::NotSimulated,
     "The real driver took a call that zesim could not follow, so no rule was applied to it."},
    {Rule::NotShadowed, "not-shadowed", Severity::Note, Cause::NotSimulated,
     "A graph or a kernel ran on the device, and was not compared with the simulator."},
    {Rule::ResultPadded, "result-padded", Severity::Note, Cause::Device,
     "On the NPU, NonMaxSuppression of static inputs gives as many rows as it could ever select, and fills "
     "the unused ones with -1. The CPU gives only the valid rows."},
    {Rule::RoundingShows, "rounding-shows", Severity::Note, Cause::Device,
     "Under `--numerics`: an output is within the tolerance, but one of its floats is off by more than that "
     "share of the largest, or one of its integers differs."},
    {Rule::CallRefused, "call-refused", Severity::Note, Cause::Misuse,
     "A call returned an error code, as it would on Intel's driver. The message gives the reason."},
    {Rule::GraphRefused, "graph-refused", Severity::Note, Cause::Device,
     "Creating a graph failed, as it would on Intel's driver. The message repeats the build log."},
    {Rule::LayersLeftOut, "layers-left-out", Severity::Note, Cause::Device,
     "The answer to a query lacked layers that the NPU does not take. `HETERO` runs those on another "
     "device."},
    {Rule::FaultInjected, "fault-injected", Severity::Note, Cause::Injected,
     "A call failed because --fault or --memory said so."},
});

static_assert([] {
  for (size_t i = 0; i < kRules.size(); ++i) {
    if (kRules[i].rule != static_cast<Rule>(i)) return false;
  }
  return true;
}());

}  // namespace

std::string_view nameOf(Severity severity) {
  return std::array{"note", "warning", "error"}[static_cast<size_t>(severity)];
}

std::string_view nameOf(Cause cause) {
  return std::array{"misuse", "device", "injected", "not-simulated",
                    "simulator-bug"}[static_cast<size_t>(cause)];
}

std::span<const RuleInfo> allRules() { return kRules; }
const RuleInfo& infoOf(Rule rule) { return kRules[static_cast<size_t>(rule)]; }

std::string_view targetsOf(Rule rule) {
  using enum Rule;
  const auto isAmong = [rule](std::initializer_list<Rule> rules) {
    return std::ranges::count(rules, rule) > 0;
  };
  // These need a job time, a `--check`, or knowledge that a real driver does not give.
  if (isAmong({InputChangedInFlight, ProtectedMemory, StaleStrides, ShapeBelowBound, GraphRefused,
               CompilerCrashed, CompilerWouldCrash, OwnCompilerHidden, DataRace, UninitialisedRead,
               HostAccess, ReliesOnLockStep, NarrowAtomicScope, MemoryLeak, PrecisionLoss, RoundingShows,
               LayersLeftOut}))
    return "sim";
  // These need the simulator to compute.
  if (isAmong({KernelOutsideView, KernelOutsideAllocation, KernelMisaligned, KernelWritesConstant,
               KernelBeyond4Gib, BadBlockAccess, KernelAssert, BarrierDivergence, KernelTrap, KernelNeverEnds,
               UndeclaredIndirectAccess, ViewNeverUsed, HalfRange, IntegerRange, IndexOutOfRange,
               HigherPrecisionUnused, StateInitializerDropped, ResultPadded}))
    return "sim, shadow";
  if (isAmong({HardwareDiffers, HardwareDiffersInGap, NotShadowed})) return "shadow";
  return rule == NotChecked ? "checked, shadow" : "sim, checked, shadow";
}

const RuleInfo* findRule(std::string_view id) {
  const auto* found = std::ranges::find(kRules, id, &RuleInfo::id);
  return found == kRules.end() ? nullptr : found;
}

}  // namespace zesim::sim

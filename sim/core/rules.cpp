#include "sim/core/rules.h"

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
     "A job uses imported memory that the process unmapped before the job ran. zesim does not run it, and "
     "its "
     "wait gives DEVICE_LOST."},
    {Rule::StrideWraps, "stride-wraps", Severity::Error, Cause::Misuse,
     "A stride times the element size does not fit in 32 bits. Intel's driver drops the upper bits, and so "
     "steps by a different amount."},
    {Rule::StridesIgnored, "strides-ignored", Severity::Error, Cause::Misuse,
     "A list mutation gave non-dense strides to an argument that was not named in NPU_ENABLE_STRIDES_FOR. "
     "The "
     "call succeeds, but the argument is accessed as if it were dense."},
    {Rule::StaleHandle, "stale-handle", Severity::Error, Cause::Misuse,
     "A call got a handle that was destroyed, is of another kind, or never came from this driver. Intel's "
     "driver would use it unchecked; zesim answers INVALID_NULL_HANDLE."},
    {Rule::NotSimulated, "not-simulated", Severity::Error, Cause::NotSimulated,
     "The program asked for something that zesim cannot do. This says nothing against the program, and a "
     "real "
     "NPU may well accept it."},
    {Rule::SimulatorBug, "simulator-bug", Severity::Error, Cause::SimulatorBug,
     "zesim itself failed. Please report it, with the message."},
    {Rule::BadSetting, "bad-setting", Severity::Error, Cause::Misuse,
     "A ZESIM_ variable has a value that zesim does not know, so the driver offers no device; or a graph "
     "could not be saved where --dump says."},
    {Rule::RequirementUnmet, "requirement-unmet", Severity::Error, Cause::Misuse,
     "Something named with --require never happened."},
    {Rule::HalfRange, "fp16-range", Severity::Warning, Cause::Device,
     "A value left the range of fp16, in which the NPU computes, and became 65504 or -65504. The message "
     "names "
     "the first layer of the run where that happened."},
    {Rule::NothingRan, "nothing-ran", Severity::Warning, Cause::Misuse,
     "The command ended without running a graph on the simulated device. Frameworks fall back to the CPU "
     "without saying so."},
    {Rule::CallRefused, "call-refused", Severity::Note, Cause::Misuse,
     "A call returned an error code, as it would on Intel's driver. The message gives the reason."},
    {Rule::GraphRefused, "graph-refused", Severity::Note, Cause::Device,
     "Creating a graph failed, as it would on Intel's driver. The message repeats the build log."},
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

const RuleInfo* findRule(std::string_view id) {
  const auto* found = std::ranges::find(kRules, id, &RuleInfo::id);
  return found == kRules.end() ? nullptr : found;
}

}  // namespace zesim::sim

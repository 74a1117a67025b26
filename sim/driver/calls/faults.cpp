#include "sim/driver/calls/faults.h"

#include <algorithm>

#include "sim/core/findings/findings.h"
#include "sim/core/settings/settings.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"
#include "zesim/abi/entry_points.h"
#include "zesim/abi/npu.h"
#include "zesim/abi/results.h"

namespace zesim::sim {
namespace {

#define NAME(name, ...) #name,
constexpr auto kCalls =
    std::to_array<std::string_view>({ZESIM_ENTRY_POINTS(NAME) ZESIM_GRAPH_SLOTS(NAME) ZESIM_PROFILING_SLOTS(
        NAME) ZESIM_QUEUE_SLOTS(NAME) ZESIM_CONTEXT_SLOTS(NAME) ZESIM_PRIVATE_FUNCTIONS(NAME)});
#undef NAME

Fault parseFault(std::string_view text) {
  const size_t equals = text.find('=');
  const size_t at = std::min(text.find('@'), text.size());
  require(equals < at, Problem::BadSetting, "The fault '{}' is not of the form CALL=RESULT[@N[+]].", text);
  Fault fault{std::string(findName("call", text.substr(0, equals), kCalls)),
              parseResult(trim(text.substr(equals + 1, at - equals - 1)))};
  require(fault.result != ZE_RESULT_SUCCESS, Problem::BadSetting, "The fault '{}' must fail with an error.",
          text);
  if (at == text.size()) return fault;
  fault.continues = text.ends_with('+');
  fault.first =
      parseNumber<uint64_t>(text.substr(at + 1, text.size() - at - (fault.continues ? 2 : 1))).value_or(0);
  require(fault.first > 0, Problem::BadSetting,
          "In the fault '{}', @ must be followed by a call's number, counted from 1.", text);
  return fault;
}

}  // namespace

ze_result_t parseResult(std::string_view text) {
  for (const std::string_view prefix : {"ZE_RESULT_", "ERROR_"}) {
    if (equalIgnoringCase(text.substr(0, prefix.size()), prefix)) text.remove_prefix(prefix.size());
  }
  std::vector<std::string_view> names;
  std::ranges::transform(abi::kResults, std::back_inserter(names), &abi::NamedResult::name);
  return std::ranges::find(abi::kResults, findName("result", text, names), &abi::NamedResult::name)->result;
}

std::vector<Fault> Fault::parseList(std::string_view text) {
  std::vector<Fault> faults;
  std::ranges::transform(split(text, ','), std::back_inserter(faults), parseFault);
  return faults;
}

std::string Fault::text() const {
  const std::string when = continues && first == 1 ? "" : fmt::format("@{}{}", first, continues ? "+" : "");
  return fmt::format("{}={}{}", call, abi::resultName(result), when);
}

FaultPlan::FaultPlan(std::string_view list) {
  for (const Fault& fault : Fault::parseList(list)) byName_[fault.call].faults.push_back(fault);
}

std::optional<ze_result_t> FaultPlan::inject(std::string_view call) {
  const auto found = byName_.find(call);
  if (found == byName_.end()) return std::nullopt;
  const uint64_t number = ++found->second.calls;
  for (const Fault& fault : found->second.faults) {
    if (number < fault.first || (number > fault.first && !fault.continues)) continue;
    report(Rule::FaultInjected, "{} gave {}, as --fault asked for its call {}{}.", call,
           abi::resultName(fault.result), fault.first, fault.continues ? " and all after" : "");
    noteUse(fault.text());
    return fault.result;
  }
  return std::nullopt;
}

bool takesPartInFault(std::string_view call, ze_result_t result) {
  const bool waits = call.ends_with("Synchronize") || call.ends_with("QueryStatus");
  return call.starts_with("pfnCreate") ||
         (waits && (result == ZE_RESULT_ERROR_DEVICE_LOST || result == ZE_RESULT_ERROR_UNKNOWN));
}

}  // namespace zesim::sim

#include "sim/driver/calls/entry.h"

#include "sim/core/findings/findings.h"
#include "sim/core/findings/trace.h"
#include "sim/core/text/error.h"
#include "sim/driver/calls/faults.h"
#include "sim/driver/calls/process.h"
#include "zesim/abi/results.h"

namespace zesim::sim {
namespace {

// The codes that Intel's driver gives for a bad binary, container, model or option (rules G2, G3 and G5).
Refusal refusalFor(const Error& error) {
  const auto refusal = [&](ze_result_t result, Rule rule = Rule::GraphRefused) {
    return Refusal(result, rule, error.what());
  };
  switch (error.problem()) {
    case Problem::BadSetting:
      return refusal(ZE_RESULT_ERROR_UNINITIALIZED, Rule::BadSetting);
    case Problem::BadContainer:
      return refusal(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
    case Problem::BadModel:
      return refusal(ZE_RESULT_ERROR_UNKNOWN);
    case Problem::BadBinary:
      return refusal(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
    case Problem::BadOption:
    case Problem::TruncatedBinary:
      return refusal(ZE_RESULT_ERROR_INVALID_ARGUMENT);
    case Problem::TooLarge:
      return refusal(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, Rule::CallRefused);
    case Problem::NotSimulated:
      break;
  }
  return {ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, Rule::NotSimulated,
          fmt::format("{} This is not simulated: it is a gap in zesim, not a refusal by the device.",
                      error.what())};
}

// Each driver counts its own calls. Never destroyed, since calls may come from exit handlers.
FaultPlan& faults() {
  static auto& plan = *new FaultPlan(process().texts().faults);
  return plan;
}

}  // namespace

Refusal currentRefusal() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const Error& error) {
    return refusalFor(error);
  } catch (const std::bad_alloc&) {
    return {ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, Rule::CallRefused, "The host is out of memory."};
  } catch (const std::exception& error) {
    return {ZE_RESULT_ERROR_UNKNOWN, Rule::SimulatorBug,
            fmt::format("zesim itself failed: {}", error.what())};
  }
}

ze_result_t enter(std::string_view call, const std::function<ze_result_t()>& body,
                  const std::function<std::string()>& arguments) noexcept {
  const std::string_view outerCall = std::exchange(currentCall, call);
  uint64_t start = 0;
  std::optional<ze_result_t> result;
  try {
    FaultPlan& plan = faults();
    if (isTracing()) start = hostNanoseconds();
    result = plan.inject(call);
    faultInFlight = result && takesPartInFault(call, *result) ? *result : ZE_RESULT_SUCCESS;
    if (!result || faultInFlight != ZE_RESULT_SUCCESS) result = result.value_or(body());
  } catch (...) {
    if (!result) result = reportRefusal(call);
  }
  faultInFlight = ZE_RESULT_SUCCESS;
  currentCall = outerCall;
  try {
    if (start != 0)
      trace(Track::ofThisThread(), "call", call, start,
            {{"arguments", arguments()}, {"result", abi::resultName(*result)}});
  } catch (...) {
    reportRefusal(call);
  }
  return *result;
}

ze_result_t reportRefusal(std::string_view call) noexcept {
  try {
    const Refusal refusal = currentRefusal();
    lastRefusal[std::string_view(refusal.what()).copy(lastRefusal.data(), lastRefusal.size() - 1)] = '\0';
    report(refusal.rule(), "{} gave {}. {}", call, abi::resultName(refusal.result()), refusal.what());
    return refusal.result();
  } catch (...) {
    return ZE_RESULT_ERROR_UNKNOWN;
  }
}

}  // namespace zesim::sim

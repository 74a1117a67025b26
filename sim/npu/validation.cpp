#include "sim/npu/validation.h"

#include <sys/uio.h>
#include <unistd.h>

#include "sim/core/findings/findings.h"
#include "sim/driver/driver.h"
#include "zesim/abi/graph.h"

namespace zesim::sim {

bool validatesParameters() {
  const auto isOn = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && std::string_view(value) != "0";
  };
  static const bool validates = profile().has(Feature::ParameterValidation) &&
                                isOn("ZE_ENABLE_VALIDATION_LAYER") && isOn("ZE_ENABLE_PARAMETER_VALIDATION");
  return validates;
}

void warnOfUnfilledProperty(const void* chain, std::string_view remedy) {
  // The kernel does the reading, so a wild pointer gives an error and not a signal.
  uint32_t stype = 0;
  const iovec into{&stype, sizeof stype};
  const iovec from{const_cast<void*>(chain), sizeof stype};
  if (chain == nullptr || process_vm_readv(getpid(), &into, 1, &from, 1, 0) != sizeof stype) return;
  if (stype != abi::ze_graph_argument_property_strides_t::kType) return;
  report(Rule::PropertyUnfilled, "{} succeeded, but left the chained strides property as it was. {}",
         currentCall, remedy);
}

}  // namespace zesim::sim

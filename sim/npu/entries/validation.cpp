#include "sim/npu/entries/validation.h"

#include "sim/core/system/environment.h"
#include "sim/driver/objects/driver.h"

namespace zesim::sim {

bool validatesParameters() {
  const auto isOn = [](const char* name) {
    const std::string value = variable(name);
    return !value.empty() && value != "0";
  };
  static const bool validates = profile().has(Feature::ParameterValidation) &&
                                isOn("ZE_ENABLE_VALIDATION_LAYER") && isOn("ZE_ENABLE_PARAMETER_VALIDATION");
  return validates;
}

}  // namespace zesim::sim

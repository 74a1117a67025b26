#pragma once

#include <string>
#include <string_view>

namespace zesim {

enum class Target {
  Sim,
  Hardware,
  Checked,  // a real driver, under zesim's checks
  Shadow,   // the same, and compared with the simulator
};

inline constexpr const char* kTargetVariable = "ZESIM_TARGET";
inline constexpr const char* kDriversVariable = "ZE_ENABLE_ALT_DRIVERS";

// "sim", "hardware", "checked" or "shadow", in any letter case. Empty means "sim"; anything else throws.
Target parseTarget(std::string_view text);
// As ZESIM_TARGET says.
Target currentTarget();
std::string_view nameOf(Target target);

// ZE_ENABLE_ALT_DRIVERS without zesim's drivers, and without the empty entries that crash a loader. Where
// zesim's stand in front of real drivers, it is those.
std::string foreignDrivers();

}  // namespace zesim

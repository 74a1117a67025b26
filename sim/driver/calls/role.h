#pragma once

namespace zesim::sim {

enum class Role { Simulates, Watches, Shadows };

// As ZESIM_TARGET says, if ZE_ENABLE_ALT_DRIVERS names this library. One that another driver has loaded
// always simulates.
Role role();
inline bool isForwarding() { return role() != Role::Simulates; }

}  // namespace zesim::sim

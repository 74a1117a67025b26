#pragma once

#include <functional>

namespace zesim::cli {

// The name that a keeper has in the process list. It lacks "zesim", so that `pkill zesim` leaves it to clean
// up.
inline constexpr const char* kKeeperName = "run-keeper";

// Ends every process below this one, which must be a subreaper, and waits for them. Each gets SIGTERM first,
// and SIGKILL after two seconds, or as soon as `isUrgent` says so.
void endDescendants(const std::function<bool()>& isUrgent);

}  // namespace zesim::cli

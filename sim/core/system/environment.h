#pragma once

#include <string>

namespace zesim::sim {

// An environment variable, or nothing. While a program has cleared its environment, as tests do, this gives
// the values that were there when the library was loaded, or else when the process started.
std::string variable(const char* name);

}  // namespace zesim::sim

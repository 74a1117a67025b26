#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace zesim::sim {

// The most threads that a value of ZESIM_THREADS allows. Throws Problem::BadSetting.
int parseThreads(std::string_view text);

// The cores that the process may use at its first call, or fewer if ZESIM_THREADS says so.
size_t threadCount();

// Calls task(0) to task(count - 1), in any order and on any thread, the caller's included.
// Returns when all are done; if some throw, rethrows one of the exceptions.
void parallelFor(size_t count, const std::function<void(size_t)>& task);

}  // namespace zesim::sim

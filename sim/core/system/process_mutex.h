#pragma once

#include <mutex>

namespace zesim::sim {

// The state that a whole process shares. A thread that takes several locks takes them in this order.
enum class Shared { Schedule, Handles, Workspaces, Findings };

// These mutexes are held across fork(), so that a child never inherits one locked by a thread it lacks.
std::mutex& processMutex(Shared state);

}  // namespace zesim::sim

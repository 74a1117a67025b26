#include "tools/cli/host/descendants.h"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <thread>

#include "sim/core/text/text.h"

namespace zesim::cli {
namespace {

using namespace std::chrono_literals;

// With their names. Only children are safe to signal: their numbers cannot be reused until they are reaped.
std::map<pid_t, std::string> listChildren() {
  std::map<pid_t, std::string> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    const auto pid = sim::parseNumber<pid_t>(entry->path().filename().string());
    std::string line;
    if (!pid || !std::getline(std::ifstream(entry->path() / "stat"), line, '\0')) continue;
    // "PID (NAME) STATE PARENT ...", where the name may hold any character.
    const size_t first = line.find('(') + 1;
    const size_t last = line.rfind(')');
    char state = 0;
    pid_t parent = 0;
    std::istringstream(line.substr(last + 1)) >> state >> parent;
    if (parent == getpid()) children[*pid] = line.substr(first, last - first);
  }
  return children;
}

// Returns whether any child is left.
bool reapEnded() {
  pid_t reaped = 0;
  while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return reaped == 0;
}

}  // namespace

void endDescendants(const std::function<bool()>& isUrgent) {
  constexpr auto kGrace = 2s;
  // A process that is stuck in the kernel may never end.
  constexpr auto kPatience = 20s;
  const auto start = std::chrono::steady_clock::now();
  std::set<pid_t> asked;
  // As each child ends, its own children become ours.
  for (bool waits = true; waits && reapEnded(); std::this_thread::sleep_for(10ms)) {
    const auto elapsed = std::chrono::steady_clock::now() - start;
    if (elapsed > kPatience) return;
    const bool forces = elapsed > kGrace || isUrgent();
    waits = false;
    for (const auto& [pid, name] : listChildren()) {
      const int request = asked.insert(pid).second ? SIGTERM : 0;
      // The keeper of a nested run ends by itself, after it has cleaned up. Another user's process is out of
      // reach.
      waits |= name == kKeeperName || kill(pid, forces ? SIGKILL : request) == 0;
    }
  }
}

}  // namespace zesim::cli

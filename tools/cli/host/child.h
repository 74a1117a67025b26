#pragma once

#include <functional>

namespace zesim::cli {

inline constexpr int kUsageStatus = 2;

// How a command ended.
struct Ending {
  int status = 0;  // as a shell gives it: 128 plus the signal, 126 or 127 if the command could not start
  int signal = 0;
};

// Runs a command with this process's streams and environment, and hands on the signals that come meanwhile.
// `command` is followed by a null pointer, as in argv. `prepare` is called in the child.
Ending runChild(char** command, const std::function<void()>& prepare);
// The same, but a signal ends this process, and the child with it.
Ending runOwnChild(char** command, const std::function<void()>& prepare);

// Ends this process with the same signal, so that its parent sees what the command's would have.
void dieOf(int signal);

}  // namespace zesim::cli

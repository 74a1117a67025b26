#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace zesim::cli {

inline constexpr int kUsageStatus = 2;

// As a shell gives them for a command that could not start.
inline constexpr int kCannotRunStatus = 126;
inline constexpr int kNotFoundStatus = 127;

// How a command ended.
struct Ending {
  int status = 0;  // as a shell gives it: 128 plus the signal, if there was one
  int signal = 0;
};

// What becomes of a signal that this process gets while it waits for a child.
enum class Signals { HandOn, EndThisProcess };

// A command that runs with this process's streams and environment. Between the two stands a keeper process,
// which outlives even a SIGKILL of this one. If the command is killed, the keeper ends all that it started.
// If this process dies while the Child exists, the keeper ends the command too, and removes `folder`.
class Child {
 public:
  // `command` is followed by a null pointer, as in argv. `prepare` is called in its process.
  Child(char** command, const std::function<void()>& prepare, const std::filesystem::path& folder,
        Signals signals);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  Ending wait();

 private:
  struct Mailbox;
  std::shared_ptr<Mailbox> mailbox_;
  Signals signals_;
  pid_t keeper_ = 0;  // 0 once it has been reaped
};

// Pointers into `words`, and a null pointer.
std::vector<char*> toArgv(std::vector<std::string>& words);

// Ends this process with the same signal, so that its parent sees what the command's would have.
void dieOf(int signal);

}  // namespace zesim::cli

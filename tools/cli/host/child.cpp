#include "tools/cli/host/child.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

namespace zesim::cli {
namespace {

sigset_t signalSet(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

pid_t start(char** command, const std::function<void()>& prepare) {
  // If our parent left it ignored, the child's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child > 0) return child;
  // SIGKILL cannot be handed on, so the kernel does that.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prepare();
  execvp(command[0], command);
  const int error = errno;
  fmt::print(stderr, "zesim: cannot run '{}': {}\n", command[0], std::strerror(error));
  _exit(error == ENOENT ? 127 : 126);
}

Ending endingOf(int status) {
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

}  // namespace

Ending runChild(char** command, const std::function<void()>& prepare) {
  const sigset_t watched = signalSet({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM});
  sigset_t original;
  sigprocmask(SIG_BLOCK, &watched, &original);
  const pid_t child = start(command, [&] {
    prepare();
    sigprocmask(SIG_SETMASK, &original, nullptr);
  });
  // A closed pipe must not end this process before its report is written.
  std::signal(SIGPIPE, SIG_IGN);

  int status = 0;
  while (waitpid(child, &status, WNOHANG) != child) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&watched, &info);
    // A key on the terminal signals the whole foreground group, the child included.
    const bool fromKeyboard = info.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (signal > 0 && signal != SIGCHLD && !fromKeyboard) kill(child, signal);
  }
  return endingOf(status);
}

Ending runOwnChild(char** command, const std::function<void()>& prepare) {
  int status = 0;
  waitpid(start(command, prepare), &status, 0);
  return endingOf(status);
}

void dieOf(int signal) {
  // The command's core dump is the useful one.
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  std::signal(signal, SIG_DFL);
  const sigset_t set = signalSet({signal});
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  std::raise(signal);
}

}  // namespace zesim::cli

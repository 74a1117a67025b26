#include "tools/cli/host/child.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <system_error>

#include "tools/cli/host/descendants.h"

namespace zesim::cli {
namespace {

sigset_t signalSet(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

sigset_t handedOnSignals() {
  return signalSet({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM});
}

// Waits for one of the blocked `signals`. Returns it if it has been sent on to `child`, and else 0.
int handOnNext(const sigset_t& signals, pid_t child) {
  siginfo_t info{};
  const int signal = sigwaitinfo(&signals, &info);
  // A key on the terminal signals the whole foreground group, the command included.
  const bool fromKeyboard = info.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
  if (signal <= 0 || signal == SIGCHLD || fromKeyboard) return 0;
  kill(child, signal);
  return signal;
}

Ending endingOf(int status) {
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

// Returns the status for a command that could not start.
int complainOfStart(const char* command) {
  const int error = errno;
  fmt::print(stderr, "zesim: cannot run '{}': {}\n", command, std::strerror(error));
  return error == ENOENT ? kNotFoundStatus : kCannotRunStatus;
}

// The keeper's process, in which the handed-on signals are blocked.
class Keeper {
 public:
  explicit Keeper(pid_t owner) : owner_(owner) {
    prctl(PR_SET_NAME, kKeeperName);
    // Orphans below come here rather than to init, even those that have left the session.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    // Only to wake it.
    prctl(PR_SET_PDEATHSIG, SIGCHLD);
  }

  Ending run(char** command, const std::function<void()>& prepare) const {
    const pid_t keeper = getpid();
    const pid_t child = fork();
    if (child < 0) return {complainOfStart(command[0])};
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != keeper) _exit(EXIT_FAILURE);
      prepare();
      execvp(command[0], command);
      _exit(complainOfStart(command[0]));
    }
    // The command stays in the owner's process group and on its terminal. A SIGKILL for those must miss this.
    setsid();
    return watch(child);
  }

  // An owner that stays alive kills the keeper instead.
  void cleanUpAfterOwner(const std::filesystem::path& folder) const {
    const sigset_t wakers = signalSet({SIGCHLD});
    while (!isOrphan()) sigwaitinfo(&wakers, nullptr);
    endDescendants([] { return true; });
    std::error_code ignored;
    remove_all(folder, ignored);
  }

  [[nodiscard]] bool isOrphan() const { return getppid() != owner_; }

 private:
  [[nodiscard]] Ending watch(pid_t child) const {
    bool wasAskedToEnd = false;
    for (int status = 0; !isOrphan();) {
      const pid_t ended = waitpid(-1, &status, WNOHANG);
      if (ended == child) {
        if (wasAskedToEnd || WIFSIGNALED(status)) endDescendants([this] { return isOrphan(); });
        return endingOf(status);
      }
      if (ended > 0) continue;
      const int signal = handOnNext(handedOnSignals(), child);
      wasAskedToEnd |= signal == SIGTERM || signal == SIGINT || signal == SIGQUIT;
    }
    return {};
  }

  pid_t owner_;
};

}  // namespace

// Memory in which the keeper leaves the command's ending, before it wakes its owner with SIGCHLD.
struct Child::Mailbox {
  Ending ending;
  std::atomic<bool> isFull;
};

Child::Child(char** command, const std::function<void()>& prepare, const std::filesystem::path& folder,
             Signals signals)
    : signals_(signals) {
  void* memory = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  mailbox_.reset(new (memory) Mailbox{}, [](Mailbox* start) { munmap(start, sizeof(Mailbox)); });
  // If our parent left it ignored, the command's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  const sigset_t watched = handedOnSignals();
  sigset_t original;
  sigprocmask(SIG_BLOCK, &watched, &original);
  const auto restoreMask = [&] { sigprocmask(SIG_SETMASK, &original, nullptr); };

  const pid_t owner = getpid();
  keeper_ = fork();
  if (keeper_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (keeper_ == 0) {
    // No exception may take a forked process back into its owner's code.
    [&]() noexcept {
      const Keeper keeper(owner);
      mailbox_->ending = keeper.run(command, [&] {
        prepare();
        restoreMask();
      });
      mailbox_->isFull = true;
      if (!keeper.isOrphan()) kill(owner, SIGCHLD);
      keeper.cleanUpAfterOwner(folder);
    }();
    _exit(EXIT_SUCCESS);
  }
  if (signals == Signals::EndThisProcess) restoreMask();
  // A closed pipe must not end this process before its report is written.
  if (signals == Signals::HandOn) std::signal(SIGPIPE, SIG_IGN);
}

Child::~Child() {
  if (keeper_ == 0) return;
  kill(keeper_, SIGKILL);
  waitpid(keeper_, nullptr, 0);
}

Ending Child::wait() {
  const sigset_t watched = signals_ == Signals::HandOn ? handedOnSignals() : signalSet({SIGCHLD});
  sigset_t original;
  sigprocmask(SIG_BLOCK, &watched, &original);
  for (int status = 0; !mailbox_->isFull;) {
    if (waitpid(keeper_, &status, WNOHANG) == keeper_) {
      // Someone killed the keeper, and so the command.
      keeper_ = 0;
      mailbox_->ending = endingOf(status);
      break;
    }
    handOnNext(watched, keeper_);
  }
  sigprocmask(SIG_SETMASK, &original, nullptr);
  return mailbox_->ending;
}

std::vector<char*> toArgv(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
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

#include "sim/core/system/tool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "sim/core/system/files.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

// A host that ignores SIGCHLD, or reaps every child, would take the tool's status, so a shell prints it.
// The limits keep a damaged module from filling the memory. The shell's input is a pipe that only the host
// can write to: when that closes, the host has gone, and the shell's whole process group is killed.
constexpr const char* kScript = R"(
ulimit -c 0; ulimit -f 2097152; [ -z "$1" ] || ulimit -v "$1"; folder=$2; shift 2
[ -z "$folder" ] || cd "$folder" || exit
exec 3<&0 </dev/null
{
  read -r line <&3
  [ -z "$folder" ] || { trap '' TERM; kill -s TERM 0; sleep 1; rm -rf "$folder"; }
  kill -s KILL 0
} &
timeout --foreground --preserve-status -s KILL "$@" >&2
echo $?
exec 2>/dev/null
kill -s KILL $!; wait
)";

void checkCall(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

// Numbers up to 9 are the shell's.
int makeMemoryFile() {
  constexpr int kFirstFree = 10;
  const int low = memfd_create("zesim", MFD_CLOEXEC);
  checkCall(low >= 0, "cannot create a file in memory");
  const int high = fcntl(low, F_DUPFD_CLOEXEC, kFirstFree);
  close(low);
  checkCall(high >= 0, "cannot create a file in memory");
  return high;
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

class Lifeline {
 public:
  Lifeline() { checkCall(pipe2(ends_.data(), O_CLOEXEC) == 0, "cannot create a pipe"); }
  Lifeline(const Lifeline&) = delete;
  Lifeline& operator=(const Lifeline&) = delete;
  ~Lifeline() { std::ranges::for_each(ends_, close); }
  [[nodiscard]] int readingEnd() const { return ends_[0]; }

 private:
  std::array<int, 2> ends_{};
};

}  // namespace

ToolFile::ToolFile(std::string_view content) : descriptor_(makeMemoryFile()) {
  try {
    writeFile(path(), content);
  } catch (const std::system_error&) {
    close(descriptor_);
    throw;
  }
}

ToolFile::~ToolFile() { close(descriptor_); }
std::string ToolFile::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }
std::string ToolFile::content() const { return readFile(path()); }

std::string ToolResult::summary() const {
  constexpr size_t kMostOutput = 2000;
  std::string start(trim(std::string_view(output).substr(0, kMostOutput)));
  if (signal == 0) return start;
  return fmt::format("{} ({})", start, timedOut ? "stopped at its time limit" : strsignal(signal));
}

ToolResult runTool(std::vector<std::string> command, const std::vector<const ToolFile*>& files,
                   ToolSetting setting) {
  command.insert(command.begin(), {"sh", "-c", kScript, "sh",
                                   setting.mostKilobytes == 0 ? "" : std::to_string(setting.mostKilobytes),
                                   setting.folder, std::to_string(setting.limit.count())});
  const std::vector<char*> words = pointersTo(command);
  // Nothing of the host's, such as a preloaded sanitizer or another LLVM on its search path.
  setting.variables.emplace_back("PATH=/usr/bin:/bin");
  const std::vector<char*> environment = pointersTo(setting.variables);
  const auto start = std::chrono::steady_clock::now();

  const Lifeline lifeline;
  const ToolFile status;
  const ToolFile output;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // By way of another number, since glibc 2.28 lets a descriptor that is duplicated onto itself close at
  // exec.
  const auto handOver = [&](int own, int inTool) {
    posix_spawn_file_actions_adddup2(&actions, own, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, inTool);
  };
  handOver(lifeline.readingEnd(), STDIN_FILENO);
  for (const ToolFile* file : files) handOver(file->descriptor(), file->descriptor());
  posix_spawn_file_actions_adddup2(&actions, status.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t shell = 0;
  const int error = posix_spawn(&shell, "/bin/sh", &actions, &attributes, words.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start /bin/sh");
  while (waitpid(shell, nullptr, 0) < 0 && errno == EINTR) {
  }

  ToolResult result{parseNumber<int>(status.content()).value_or(ToolResult::kKilled), output.content()};
  if (result.status > 128) result.signal = std::exchange(result.status, ToolResult::kKilled) - 128;
  result.timedOut = result.signal == SIGKILL && std::chrono::steady_clock::now() - start >= setting.limit;
  return result;
}

}  // namespace zesim::sim

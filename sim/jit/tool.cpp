#include "sim/jit/tool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "sim/core/system/files.h"
#include "sim/core/text/text.h"

namespace zesim::sim::jit {

#ifdef __SANITIZE_ADDRESS__
// The kernel compiler then reserves terabytes of addresses.
constexpr const char* kMostKilobytes = "unlimited";
#else
constexpr const char* kMostKilobytes = "4194304";
#endif

ToolResult runTool(std::vector<std::string> command, const std::filesystem::path& folder,
                   std::chrono::seconds limit) {
  // A host that ignores SIGCHLD, or reaps every child, would take the status. So a shell writes it down.
  // The limits keep a damaged module from filling the memory or the disk.
  constexpr const char* kScript =
      R"(cd "$1" || exit; ulimit -c 0; ulimit -v "$2"; shift 2; timeout -s KILL "$@" >output 2>&1; echo $? >status)";
  command.insert(command.begin(),
                 {"sh", "-c", kScript, "sh", folder, kMostKilobytes, std::to_string(limit.count())});
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  // Nothing of the host's, such as a preloaded sanitizer or another LLVM on its search path.
  std::string path = "PATH=/usr/bin:/bin";
  std::array<char*, 2> environment = {path.data()};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {0, 1, 2})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  pid_t shell = 0;
  const int error = posix_spawn(&shell, "/bin/sh", &actions, nullptr, words.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start /bin/sh");
  while (waitpid(shell, nullptr, 0) < 0 && errno == EINTR) {
  }

  constexpr size_t kMostOutput = 2000;
  ToolResult result{parseNumber<int>(readFile(folder / "status")).value_or(ToolResult::kKilled),
                    std::string(trim(readFile(folder / "output").substr(0, kMostOutput)))};
  if (const int signal = result.status - 128; signal > 0) {
    result = {ToolResult::kKilled,
              fmt::format(
                  "{} ({})", result.output,
                  signal == SIGKILL ? fmt::format("stopped after {} s", limit.count()) : strsignal(signal))};
  }
  return result;
}

}  // namespace zesim::sim::jit

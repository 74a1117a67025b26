#include "tools/cli/host/helper.h"

#include <array>
#include <csignal>

#include "sim/core/system/places.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"
#include "tools/cli/host/child.h"

namespace zesim::cli {

void runHelper(std::string_view script, std::vector<std::string> arguments,
               const std::filesystem::path& folder) {
  arguments.insert(arguments.begin(), {"python3", "-B", sim::partsFolder() / script});
  std::fflush(stdout);
  const auto prepareNothing = [] {};
  const Ending ending = Child(toArgv(arguments).data(), prepareNothing, folder, Signals::HandOn).wait();
  if (ending.status == 0) return;
  sim::require(ending.signal != SIGSEGV && ending.signal != SIGABRT && ending.signal != SIGFPE,
               sim::Problem::BadSetting, "python3 crashed in {}, as it may on a damaged file.", script);
  sim::require(ending.status != kCannotRunStatus && ending.status != kNotFoundStatus,
               sim::Problem::BadSetting,
               "This needs python3 on the search path. Install it, or activate an environment that has it.");
  throw Reported{ending.status};
}

std::string askPython(std::string_view code) {
  const std::string command = fmt::format("python3 -c {} 2>/dev/null", sim::shellQuoted(code));
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "r"), pclose);
  std::array<char, 4096> line{};
  return output && std::fgets(line.data(), line.size(), output.get()) != nullptr
             ? std::string(sim::trim(line.data()))
             : "";
}

}  // namespace zesim::cli

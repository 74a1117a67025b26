#include "tools/cli/run.h"

#include <unistd.h>

#include <algorithm>
#include <functional>

#include "sim/core/error.h"
#include "sim/core/files.h"
#include "sim/core/text.h"
#include "sim/core/trace.h"
#include "tools/cli/child.h"
#include "tools/cli/report.h"

namespace zesim::cli {
namespace {

using sim::Severity;
using sim::Stat;

constexpr int kFindingsStatus = 3;

struct Requirement {
  std::string_view name;
  Stat stat;
  std::string_view ifUnmet;
};

constexpr auto kRequirements = std::to_array<Requirement>({
    {"npu", Stat::Executions,
     "no graph ran on the NPU. The program may have fallen back to the CPU; `zesim doctor` checks the "
     "set-up"},
    {"gpu", Stat::KernelLaunches, "no kernel ran on the GPU"},
    {"strides", Stat::StridedBindings,
     "no graph ran on a non-dense view. OpenVINO silently copies an ROI unless its port is named in "
     "NPU_ENABLE_STRIDES_FOR and its parent is NPU memory, such as a tensor from the NPU context's "
     "create_host_tensor"},
});

std::vector<Requirement> parseRequirements(const std::vector<std::string>& lists) {
  std::vector<Requirement> requirements;
  for (const std::string& list : lists) {
    for (const std::string& word : sim::split(list, ',')) {
      const auto name = sim::parseChoice("--require", word, {"npu", "gpu", "strides"});
      if (std::ranges::count(requirements, name, &Requirement::name) > 0) continue;
      requirements.push_back(*std::ranges::find(kRequirements, name, &Requirement::name));
    }
  }
  return requirements;
}

std::optional<Severity> parseFailOn(std::string_view text) {
  const auto word = sim::parseChoice("--fail-on", text, {"error", "warning", "never"});
  if (word == "never") return std::nullopt;
  return word == "error" ? Severity::Error : Severity::Warning;
}

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(absolute(std::filesystem::temp_directory_path() / "zesim-XXXXXX")) {
    if (mkdtemp(path_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

std::pair<Ending, Report> runRecorded(const Environment& environment, char** command) {
  const TemporaryFolder folder;
  const auto journal = sim::Journal::create(folder.path());
  const char* outerFolder = std::getenv(sim::kJournalVariable);
  const std::string outer = outerFolder == nullptr ? "" : outerFolder;
  environment.apply();
  setenv(sim::kJournalVariable, folder.path().c_str(), 1);
  const Ending ending = runChild(command);
  // Inside another `zesim run`, whose report covers these processes too.
  if (std::filesystem::exists(outer)) sim::Journal::open(outer).absorb(journal);
  return {ending, Report::read(journal, environment.usesBundledLoader)};
}

// A test that exercised nothing must not look like one that passed.
void judgeCoverage(Report& report, const std::vector<Requirement>& requirements, const Ending& ending) {
  for (const Requirement& requirement : requirements) {
    if (report.total(requirement.stat) > 0) continue;
    report.findings.push_back({sim::Rule::RequirementUnmet,
                               fmt::format("--require {}: {}.", requirement.name, requirement.ifUnmet), 1,
                               getpid()});
  }
  const bool ranNothing = report.total(Stat::Commands) == 0;
  if (ranNothing && ending.status == 0 && !report.reaches(Severity::Error)) {
    report.findings.push_back(
        {sim::Rule::NothingRan, "The command ran no job on the simulated device.", 1, getpid()});
  }
}

// Returns the reason if a file cannot be written. One that is not asked for has an empty path.
std::string tryWriting(const std::string& path, const std::function<void()>& write) {
  try {
    if (!path.empty()) write();
    return {};
  } catch (const std::system_error& error) {
    return fmt::format("Cannot write {}. ", error.what());
  }
}

std::string writeReport(const std::string& path, const std::string& text) {
  return tryWriting(path, [&] { sim::writeFile(path, text); });
}

}  // namespace

int run(const RunOptions& options, char** command) {
  const auto requirements = parseRequirements(options.require);
  const auto failOn = parseFailOn(options.failOn);
  const Environment environment = Environment::make(options.machine);
  // Emptied first, so that a bad path shows at once, and an old report cannot pass for this run's.
  const std::string& trace = options.machine.settings.trace;
  // An outer `zesim run` that traces to the same file begins and ends it.
  const bool ownsTrace =
      std::getenv(sim::kJournalVariable) == nullptr || trace != sim::SettingTexts::fromEnvironment().trace;
  std::string failures = writeReport(options.report, "") + writeReport(options.junit, "");
  if (ownsTrace) failures += tryWriting(trace, [&] { sim::beginTraceFile(trace); });
  require(failures.empty(), sim::Problem::BadSetting, "{}", failures);

  auto [ending, report] = runRecorded(environment, command);
  report.allowed = environment.settings.allowed;
  judgeCoverage(report, requirements, ending);
  failures = writeReport(options.report, report.toJson()) +
             writeReport(options.junit, report.toJunit(ending.status, failOn));
  if (ownsTrace) failures += tryWriting(trace, [&] { sim::endTraceFile(trace); });
  std::fputs(report.toText(ending.status != 0).c_str(), stderr);
  if (!failures.empty()) std::fputs(fmt::format("zesim: {}\n", failures).c_str(), stderr);

  if (ending.signal != 0) dieOf(ending.signal);
  if (ending.status != 0) return ending.status;
  if (failOn && report.reaches(*failOn)) return kFindingsStatus;
  return failures.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace zesim::cli

#include "tools/cli/run/run.h"

#include <functional>

#include "sim/core/findings/trace.h"
#include "sim/core/system/files.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"
#include "sim/graph/numerics/record.h"
#include "tools/cli/output/annotations.h"
#include "tools/cli/output/claim_file.h"
#include "tools/cli/run/recording.h"
#include "tools/cli/run/requirements.h"

namespace zesim::cli {
namespace {

using sim::Severity;

constexpr int kFindingsStatus = 3;

std::optional<Severity> parseFailOn(std::string_view text) {
  const auto word = sim::parseChoice("--fail-on", text, failOnChoices());
  if (word == "never") return std::nullopt;
  return word == "error" ? Severity::Error : Severity::Warning;
}

std::pair<Ending, Report> runRecorded(const Environment& environment, char** command,
                                      const std::string& failOn) {
  Recording recording(environment);
  const Ending ending = recording.runCommand(command, failOn);
  // No finding, since one fault may be meant for many programs, of which only some make that call.
  if (ending.status == 0) {
    for (const std::string& fault : recording.idleFaults())
      fmt::print(stderr, "zesim: The fault {} never fired, so this run did not test it.\n", fault);
  }
  return {ending, recording.report()};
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
  const Target target = parseTarget(options.machine.target);
  const auto requirements = parseRequirements(options.require, target);
  const auto failOn = parseFailOn(options.failOn);
  refuseOnHardware(target, "ZESIM_REQUIRE", !requirements.empty());
  refuseOnHardware(target, "ZESIM_FAIL_ON", !options.failOn.empty());
  refuseOnHardware(target, "ZESIM_REPORT", !options.report.empty());
  const Environment environment = Environment::make(options.machine);
  const std::string& trace = options.machine.settings.trace;
  const std::string& numerics = options.machine.settings.numerics;
  // An outer `zesim run` that writes the same file begins and ends it.
  const bool isOutermost = std::getenv(sim::kJournalVariable) == nullptr;
  const sim::SettingTexts outer = sim::SettingTexts::fromEnvironment();
  const bool ownsTrace = isOutermost || trace != outer.trace;
  const std::string json = claimFile(options.report, ".json");
  const std::string junit = claimFile(options.junit, ".xml");
  std::string failures = ownsTrace ? tryWriting(trace, [&] { sim::beginTraceFile(trace); }) : "";
  if (isOutermost || numerics != outer.numerics)
    failures += tryWriting(numerics, [&] { sim::numerics::beginFile(numerics); });
  require(failures.empty(), sim::Problem::BadSetting, "{}", failures);

  auto [ending, report] = runRecorded(environment, command, options.failOn);
  if (target != Target::Hardware) judgeRequirements(report, requirements, environment, ending.status == 0);
  failures = writeReport(json, report.toJson()) + writeReport(junit, report.toJunit(ending.status, failOn));
  if (ownsTrace) failures += tryWriting(trace, [&] { sim::endTraceFile(trace); });
  std::fputs((report.toText(ending.status != 0) + toAnnotations(report)).c_str(), stderr);
  if (!failures.empty()) std::fputs(fmt::format("zesim: {}\n", failures).c_str(), stderr);

  if (ending.signal != 0) dieOf(ending.signal);
  if (ending.status != 0) return ending.status;
  if (failOn && report.reaches(*failOn)) return kFindingsStatus;
  return failures.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace zesim::cli

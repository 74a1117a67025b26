#include "tools/cli/suites/scenarios.h"

#include "sim/core/system/files.h"
#include "sim/core/text/text.h"
#include "tools/cli/host/installation.h"
#include "tools/cli/output/claim_file.h"
#include "tools/cli/output/outcome.h"
#include "tools/cli/output/terminal.h"
#include "tools/cli/run/recording.h"
#include "tools/scenario/play.h"
#include "tools/scenario/sweep.h"

namespace zesim::cli {
namespace {

using scenario::Field;
using scenario::Scenario;
using scenario::Sweep;

constexpr int kSkipStatus = 77;

int playHere(const ScenarioOptions& options) {
  const Scenario scenario =
      Scenario::read(Sweep(Field::parse(options.files.at(0))).rootOf(*options.onlyCase));
  const std::string obstacle = currentTarget() != Target::Sim ? whyNotOnHardware(scenario) : "";
  const auto problems = obstacle.empty() ? play(scenario, options.save) : std::vector{obstacle};
  fmt::print("{}", fmt::join(problems, "\n"));
  if (!obstacle.empty()) return kSkipStatus;
  return problems.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

// Errors and warnings must all be expected. Notes may be.
std::string judgeFindings(const Report& report, const std::vector<sim::Rule>& expected, Target target) {
  std::string problems;
  for (const sim::Finding& finding : report.findings) {
    const sim::Severity severity = report.severityOf(finding);
    if (severity != sim::Severity::Note && std::ranges::count(expected, finding.rule) == 0)
      problems += "\nNot expected: " + describe(finding, severity);
  }
  for (const sim::Rule rule : expected) {
    if (targetsOf(rule).find(nameOf(target)) != std::string_view::npos &&
        std::ranges::count(report.findings, rule, &sim::Finding::rule) == 0)
      problems += fmt::format("\nThere should be a finding of {}.", infoOf(rule).id);
  }
  return problems;
}

// In a process of its own, since a driver reads its settings once, and faults count a process's calls.
Outcome playCase(const ScenarioOptions& options, const std::string& file, const Sweep& sweep, size_t index) {
  const Scenario scenario = Scenario::read(sweep.rootOf(index));
  MachineOptions machine = options.machine;
  const Target target = parseTarget(machine.target);
  if (target == Target::Sim) machine.settings.fillFrom(scenario.machine);
  const Environment environment = Environment::make(machine);
  std::vector<std::string> command = {commandPath(), "scenario", "--case", std::to_string(index)};
  if (!options.save.empty()) {
    const std::string folder =
        std::filesystem::path(file).stem().string() + (sweep.size() > 1 ? fmt::format("-{}", index) : "");
    command.insert(command.end(), {"--save", std::filesystem::path(options.save) / folder});
  }
  command.push_back(file.starts_with('-') ? "./" + file : file);
  Recording recording(environment);
  auto [ending, output] = recording.runWorker(command);
  // Some mistakes show only once the model's arguments are known.
  if (ending.status == kUsageStatus)
    throw scenario::Mistake(std::string(sim::trim(output.substr(output.find(' ') + 1))));
  const std::string findings = target == Target::Hardware || ending.status == kSkipStatus
                                   ? ""
                                   : judgeFindings(recording.report(), scenario.expected.findings, target);
  Verdict verdict = ending.status == EXIT_SUCCESS && findings.empty() ? Verdict::Passed : Verdict::Failed;
  if (ending.status == kSkipStatus) verdict = Verdict::Skipped;
  return {file + sweep.labelOf(index), verdict, std::string(sim::trim(output + findings))};
}

}  // namespace

int playScenarios(const ScenarioOptions& options) {
  if (options.onlyCase) return playHere(options);
  std::vector<Sweep> sweeps;
  for (const std::string& file : options.files) {
    const Sweep& sweep = sweeps.emplace_back(Field::parse(file));
    for (size_t i = 0; i < sweep.size(); ++i) Scenario::read(sweep.rootOf(i));
    sweep.requireAllUsed();
  }
  const std::string junit = claimFile(options.junit, ".xml");

  Outcomes outcomes;
  const auto writeJunit = [&] {
    if (!junit.empty()) sim::writeFile(junit, toJunit("zesim.scenario", outcomes));
  };
  for (size_t f = 0; f < sweeps.size(); ++f) {
    // A sweep gets a line for each failure, and one for each other way that its cases ended.
    std::map<std::pair<Verdict, std::string>, int64_t> alike;
    for (size_t i = 0; i < sweeps[f].size(); ++i) {
      try {
        const Progress progress(i + 1, sweeps[f].size(), options.files[f]);
        outcomes.push_back(playCase(options, options.files[f], sweeps[f], i));
      } catch (const scenario::Mistake& mistake) {
        outcomes.push_back({options.files[f], Verdict::Failed, mistake.what()});
        writeJunit();
        throw;
      }
      const Outcome& outcome = outcomes.back();
      if (outcome.verdict == Verdict::Failed) {
        print(outcome);
      } else {
        ++alike[{outcome.verdict, outcome.detail}];
      }
    }
    for (const auto& [ending, count] : alike) {
      const std::string cases = sweeps[f].size() > 1 ? fmt::format(" ({})", sim::counted(count, "case")) : "";
      print({options.files[f] + cases, ending.first, ending.second});
    }
  }
  writeJunit();
  return summarize(outcomes);
}

}  // namespace zesim::cli

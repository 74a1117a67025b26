#include "tools/cli/suites/scenarios.h"

#include <fmt/ranges.h>

#include <set>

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

// For a folder that is given as "a/" or ".", it comes from the folder's own name.
std::string stemOf(const std::string& file) {
  const std::filesystem::path path = std::filesystem::absolute(file).lexically_normal();
  const std::string stem = (path.has_filename() ? path : path.parent_path()).stem();
  return stem.empty() || stem == "." || stem == ".." ? "scenario" : stem;
}

// Where --save keeps each case of each file. No two are the same.
std::vector<std::vector<std::string>> nameFolders(const std::vector<std::string>& files,
                                                  const std::vector<Sweep>& sweeps) {
  std::vector<std::vector<std::string>> names(files.size());
  std::set<std::string> taken;
  std::vector<std::string*> repeats;
  // "a.toml" has a better claim to "a" than "a/" has.
  for (const bool isAsTyped : {true, false}) {
    for (size_t f = 0; f < files.size(); ++f) {
      const std::string stem = stemOf(files[f]);
      if ((stem == std::filesystem::path(files[f]).stem().string()) != isAsTyped) continue;
      names[f].resize(sweeps[f].size());
      for (size_t i = 0; i < names[f].size(); ++i) {
        names[f][i] = names[f].size() > 1 ? fmt::format("{}-{}", stem, i) : stem;
        if (!taken.insert(names[f][i]).second) repeats.push_back(&names[f][i]);
      }
    }
  }
  // These come last, so that none takes a name that is another case's own.
  for (std::string* name : repeats) {
    const std::string wanted = *name;
    for (int number = 2; !taken.insert(*name).second; ++number) *name = fmt::format("{}.{}", wanted, number);
  }
  return names;
}

// In a process of its own, since a driver reads its settings once, and faults count a process's calls.
Outcome playCase(const ScenarioOptions& options, const std::string& file, const Sweep& sweep, size_t index,
                 const std::string& folder) {
  const Scenario scenario = Scenario::read(sweep.rootOf(index));
  MachineOptions machine = options.machine;
  const Target target = parseTarget(machine.target);
  if (target == Target::Sim) machine.settings.fillFrom(scenario.machine);
  const Environment environment = Environment::make(machine);
  std::vector<std::string> command = {commandPath(), "scenario", "--case", std::to_string(index)};
  if (!options.save.empty())
    command.insert(command.end(), {"--save", std::filesystem::path(options.save) / folder});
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
  const auto folders = nameFolders(options.files, sweeps);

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
        outcomes.push_back(playCase(options, options.files[f], sweeps[f], i, folders[f][i]));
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

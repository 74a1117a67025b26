#include "tools/cli/run/recording.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "sim/core/system/files.h"
#include "sim/core/text/error.h"
#include "sim/core/text/kernel_names.h"
#include "sim/driver/calls/faults.h"

namespace zesim::cli {
namespace {

std::optional<sim::Journal> outerJournal() {
  const char* folder = std::getenv(sim::kJournalVariable);
  if (folder == nullptr || !std::filesystem::exists(folder)) return std::nullopt;
  return sim::Journal::open(folder);
}

}  // namespace

Recording::Recording(const Environment& environment)
    : environment_(environment), journal_(sim::Journal::create(folder())) {}

void Recording::prepareChild() const {
  environment_.apply();
  if (environment_.target != Target::Hardware) setenv(sim::kJournalVariable, folder().c_str(), 1);
}

Ending Recording::runCommand(char** command, const std::string& failOn) {
  const auto prepare = [&] {
    prepareChild();
    // For the pytest plugin. ZESIM_FAIL_ON would also reach a `zesim run` inside this one.
    if (!failOn.empty()) setenv("ZESIM_OUTER_FAIL_ON", failOn.c_str(), 1);
  };
  const Ending ending = child_.emplace(command, prepare, folder(), Signals::HandOn).wait();
  journal_.absorbInner();
  if (auto outer = outerJournal()) outer->absorb(journal_);
  return ending;
}

Recording::Worker Recording::runWorker(std::vector<std::string> command) {
  const sim::File output(folder() / "output", O_WRONLY | O_CREAT | O_TRUNC);
  const auto prepare = [&] {
    prepareChild();
    dup2(output.descriptor(), STDOUT_FILENO);
    dup2(output.descriptor(), STDERR_FILENO);
  };
  const Ending ending =
      child_.emplace(toArgv(command).data(), prepare, folder(), Signals::EndThisProcess).wait();
  if (auto outer = outerJournal()) outer->absorbCounts(journal_);
  Worker worker{ending, sim::readFile(folder() / "output")};
  if (ending.signal != 0)
    worker.output += fmt::format("The process ended with a signal: {}.", strsignal(ending.signal));
  return worker;
}

Report Recording::report() const {
  Report report = Report::read(journal_, environment_.usesBundledLoader);
  report.allowances = environment_.settings.allowances;
  for (const sim::DeclaredView& view : environment_.settings.views) {
    if (journal_.wasUsed(view.kernel)) continue;
    report.findings.push_back(
        {sim::Rule::ViewNeverUsed,
         fmt::format("--view names the kernel '{}', which was never launched.{}", view.kernel,
                     sim::suggestKernels(view.kernel, journal_.launchedKernels())),
         1, getpid()});
  }
  return report;
}

std::vector<std::string> Recording::idleFaults() const {
  std::vector<std::string> idle;
  for (const auto& [name, value] : environment_.variables) {
    if (name != "ZESIM_FAULT") continue;
    for (const sim::Fault& fault : sim::Fault::parseList(value)) {
      if (!journal_.wasUsed(fault.text())) idle.push_back(fault.text());
    }
  }
  return idle;
}

std::string readJournal(const std::filesystem::path& folder) {
  const auto journal = is_empty(folder) ? sim::Journal::create(folder) : sim::Journal::open(folder);
  Report report = Report::read(journal, false);
  report.allowances = sim::Settings::parse(sim::SettingTexts::fromEnvironment()).allowances;
  return report.toJson();
}

}  // namespace zesim::cli

#include "tools/cli/output/report.h"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "sim/core/findings/allowances.h"
#include "tools/cli/output/outcome.h"
#include "tools/cli/output/terminal.h"

namespace zesim::cli {
namespace {

using sim::Finding;
using sim::Severity;

constexpr int kReportVersion = 1;
constexpr int kNotesShown = 5;

}  // namespace

Report Report::read(const sim::Journal& journal, bool usesBundledLoader) {
  Report report{.usesBundledLoader = usesBundledLoader, .findings = journal.findings()};
  for (size_t i = 0; i < report.stats.size(); ++i) report.stats[i] = journal.total(static_cast<sim::Stat>(i));
  if (journal.lost() > 0) {
    report.findings.push_back({sim::Rule::SimulatorBug,
                               "Some findings could not be recorded. Is the temporary folder full?",
                               journal.lost(), getpid()});
  }
  return report;
}

Severity Report::severityOf(const Finding& finding) const {
  return isAllowed(finding, allowances) ? Severity::Note : infoOf(finding.rule).severity;
}

bool Report::reaches(Severity severity) const {
  return std::ranges::any_of(findings,
                             [&](const Finding& finding) { return severityOf(finding) >= severity; });
}

std::string Report::toJson() const {
  using nlohmann::ordered_json;
  ordered_json json = {{"version", kReportVersion}, {"loader", usesBundledLoader ? "bundled" : "system"}};
  // The last two belong to the target shadow.
  const bool hasShadow = total(sim::Stat::Shadowed) + total(sim::Stat::NotShadowed) > 0;
  const size_t keys = hasShadow ? stats.size() : static_cast<size_t>(sim::Stat::Shadowed);
  for (size_t i = 0; i < keys; ++i) json["stats"][sim::kStatNames[i]] = stats[i];
  json["findings"] = ordered_json::array();
  for (const Finding& finding : findings) {
    json["findings"].push_back({{"rule", infoOf(finding.rule).id},
                                {"severity", nameOf(severityOf(finding))},
                                {"cause", nameOf(infoOf(finding.rule).cause)},
                                {"message", finding.message},
                                {"count", finding.count},
                                {"pid", finding.pid}});
  }
  return json.dump(2, ' ', false, ordered_json::error_handler_t::replace) + '\n';
}

std::string Report::toJunit(int status, std::optional<Severity> failOn) const {
  const auto verdict = [](bool fails) { return fails ? Verdict::Failed : Verdict::Passed; };
  Outcomes outcomes = {
      {"command", verdict(status != 0), fmt::format("The command ended with status {}.", status)}};
  for (const Finding& finding : findings) {
    const Severity severity = severityOf(finding);
    if (severity == Severity::Note) continue;
    // CI servers merge cases of the same name.
    outcomes.push_back({fmt::format("{} #{}", infoOf(finding.rule).id, outcomes.size()),
                        verdict(failOn && severity >= *failOn), describe(finding, severity)});
  }
  return cli::toJunit("zesim", outcomes);
}

std::string Report::toText(bool withNotes) const {
  std::string text;
  auto notesLeft = std::ranges::count(findings, Severity::Note,
                                      [this](const Finding& finding) { return severityOf(finding); });
  for (const Finding& finding : findings) {
    const Severity severity = severityOf(finding);
    if (severity == Severity::Note && (!withNotes || notesLeft-- > kNotesShown)) continue;
    std::string line = describe(finding, severity);
    const std::string_view word = nameOf(severity);
    if (severity != Severity::Note)
      line.replace(line.find(word), word.size(),
                   painted(stderr, severity == Severity::Error ? Colour::Red : Colour::Yellow, word));
    text += line + '\n';
  }
  return text;
}

}  // namespace zesim::cli

#include "tools/cli/report.h"

#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>

namespace zesim::cli {
namespace {

using sim::Finding;
using sim::Severity;

constexpr int kFormatVersion = 1;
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
  return std::ranges::count(allowed, finding.rule) > 0 ? Severity::Note : infoOf(finding.rule).severity;
}

bool Report::reaches(Severity severity) const {
  return std::ranges::any_of(findings,
                             [&](const Finding& finding) { return severityOf(finding) >= severity; });
}

std::string Report::toJson() const {
  using Json = nlohmann::ordered_json;
  Json json = {{"version", kFormatVersion}, {"loader", usesBundledLoader ? "bundled" : "system"}};
  for (size_t i = 0; i < stats.size(); ++i) json["stats"][sim::kStatNames[i]] = stats[i];
  json["findings"] = Json::array();
  for (const Finding& finding : findings) {
    json["findings"].push_back({{"rule", infoOf(finding.rule).id},
                                {"severity", nameOf(severityOf(finding))},
                                {"cause", nameOf(infoOf(finding.rule).cause)},
                                {"message", finding.message},
                                {"count", finding.count},
                                {"pid", finding.pid}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string Report::toJunit(int status, std::optional<Severity> failOn) const {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  suite.append_attribute("name") = "zesim";
  pugi::xml_attribute tests = suite.append_attribute("tests") = 0;
  pugi::xml_attribute failures = suite.append_attribute("failures") = 0;
  const auto addCase = [&](const std::string& name, const std::string& message, bool fails) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = "zesim";
    test.append_attribute("name") = name.c_str();
    pugi::xml_node detail = test.append_child(fails ? "failure" : "system-out");
    if (fails) detail.append_attribute("message") = message.c_str();
    detail.text() = message.c_str();
    tests = tests.as_int() + 1;
    failures = failures.as_int() + (fails ? 1 : 0);
  };
  addCase("command", fmt::format("The command ended with status {}.", status), status != 0);
  for (const Finding& finding : findings) {
    const Severity severity = severityOf(finding);
    if (severity == Severity::Note) continue;
    // CI servers merge cases of the same name.
    addCase(fmt::format("{} #{}", infoOf(finding.rule).id, tests.as_int()), describe(finding, severity),
            failOn && severity >= *failOn);
  }
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

std::string Report::toText(bool withNotes) const {
  std::string text;
  auto notesLeft = std::ranges::count(findings, Severity::Note,
                                      [this](const Finding& finding) { return severityOf(finding); });
  for (const Finding& finding : findings) {
    const Severity severity = severityOf(finding);
    if (severity != Severity::Note || (withNotes && notesLeft-- <= kNotesShown))
      text += describe(finding, severity) + '\n';
  }
  return text;
}

}  // namespace zesim::cli

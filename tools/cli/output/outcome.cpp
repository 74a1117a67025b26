#include "tools/cli/output/outcome.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <sstream>

#include "sim/core/text/text.h"
#include "tools/cli/output/terminal.h"

namespace zesim::cli {
namespace {

auto countOf(const Outcomes& outcomes, Verdict verdict) {
  return std::ranges::count(outcomes, verdict, &Outcome::verdict);
}

}  // namespace

std::string_view nameOf(Verdict verdict) {
  return std::array{"passed", "failed", "skipped"}[static_cast<size_t>(verdict)];
}

void print(const Outcome& outcome) {
  const auto verdict = static_cast<size_t>(outcome.verdict);
  fmt::print("{} {}\n",
             painted(stdout, std::array{Colour::Green, Colour::Red, Colour::Yellow}[verdict],
                     std::array{"ok      ", "FAILED  ", "skipped "}[verdict]),
             sim::printable(outcome.name));
  for (const std::string& line : sim::split(outcome.detail, '\n'))
    fmt::print("{:<10} {}\n", "", sim::printable(line));
  std::fflush(stdout);
}

int summarize(const Outcomes& outcomes) {
  const auto passed = countOf(outcomes, Verdict::Passed);
  const auto failed = countOf(outcomes, Verdict::Failed);
  fmt::print("{} passed, {} failed, {} skipped{}\n", passed, failed, countOf(outcomes, Verdict::Skipped),
             passed + failed == 0 ? ": nothing ran" : "");
  return passed > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

std::string toJunit(const std::string& suite, const Outcomes& outcomes) {
  pugi::xml_document document;
  pugi::xml_node tests = document.append_child("testsuites").append_child("testsuite");
  tests.append_attribute("name") = suite.c_str();
  tests.append_attribute("tests") = outcomes.size();
  tests.append_attribute("failures") = countOf(outcomes, Verdict::Failed);
  // Readers require it. Whatever goes wrong in a case counts as a failure.
  tests.append_attribute("errors") = 0;
  tests.append_attribute("skipped") = countOf(outcomes, Verdict::Skipped);
  for (const auto& [name, verdict, detail] : outcomes) {
    pugi::xml_node test = tests.append_child("testcase");
    test.append_attribute("classname") = suite.c_str();
    test.append_attribute("name") = sim::printable(name).c_str();
    if (verdict == Verdict::Passed && detail.empty()) continue;
    pugi::xml_node note =
        test.append_child(std::array{"system-out", "failure", "skipped"}[static_cast<size_t>(verdict)]);
    const std::string text = sim::printable(detail);
    if (verdict != Verdict::Passed) note.append_attribute("message") = text.c_str();
    note.text() = text.c_str();
  }
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace zesim::cli

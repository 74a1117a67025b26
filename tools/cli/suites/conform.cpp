#include "tools/cli/suites/conform.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "sim/core/system/files.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"
#include "tools/cli/host/installation.h"
#include "tools/cli/output/claim_file.h"
#include "tools/cli/output/terminal.h"
#include "tools/cli/run/recording.h"
#include "tools/cli/suites/conformance_record.h"

namespace zesim::cli {
namespace {

// Runs the suite's program, which leaves its answer in a file: a driver may write to the streams.
struct SuiteRun {
  SuiteRun(const Environment& environment, const std::string& option) {
    Recording recording(environment);
    const std::filesystem::path file = recording.folder() / "answer.xml";
    worker = recording.runWorker({suitePath(), option, "--gtest_output=xml:" + file.string()});
    if (exists(file)) answer = sim::readFile(file);
    document.load_string(answer.c_str());
  }

  Recording::Worker worker;
  std::string answer;
  pugi::xml_document document;
};

// Patterns with * and ?, between colons or commas. One without those may be any part of a name.
bool matches(const std::string& name, std::string filter) {
  std::ranges::replace(filter, ':', ',');
  return filter.empty() || std::ranges::any_of(sim::split(filter, ','), [&](const std::string& pattern) {
           const bool isGlob = pattern.find_first_of("*?") != std::string::npos;
           return fnmatch((isGlob ? pattern : '*' + pattern + '*').c_str(), name.c_str(), FNM_CASEFOLD) == 0;
         });
}

std::vector<std::string> listTests(const Environment& environment, const std::string& filter) {
  const SuiteRun run(environment, "--gtest_list_tests");
  if (run.worker.ending.status != 0) throw std::runtime_error(std::string(sim::trim(run.worker.output)));
  std::vector<std::string> names;
  for (const pugi::xpath_node& test : run.document.select_nodes("//testcase")) {
    const std::string name =
        fmt::format("{}.{}", test.parent().attribute("name").value(), test.node().attribute("name").value());
    if (matches(name, filter)) names.push_back(name);
  }
  sim::require(!names.empty(), sim::Problem::BadSetting,
               "No test matches '{}'. `zesim conform --list` names them.", filter);
  return names;
}

// In a process of its own, so that a driver that crashes or hangs fails this test alone.
Outcome runTest(const Environment& environment, const std::vector<std::string>& names, size_t index) {
  const std::string& name = names[index];
  const Progress progress(index + 1, names.size(), name);
  const SuiteRun run(environment, "--gtest_filter=" + name);
  const pugi::xml_node test = run.document.select_node("//testcase").node();
  if (run.worker.ending.status != 0 || test.empty()) {
    std::string detail;
    for (const pugi::xml_node& failure : test.children("failure"))
      detail += fmt::format("{}\n", failure.text().get());
    return {name, Verdict::Failed, detail.empty() ? run.worker.output : detail};
  }
  const auto reason = sim::split(test.child("skipped").text().get(), '\n');
  return reason.empty() ? Outcome{name, Verdict::Passed} : Outcome{name, Verdict::Skipped, reason.back()};
}

}  // namespace

int conform(const ConformOptions& options) {
  if (!options.compare.empty()) return compareRecords(options.compare.at(0), options.compare.at(1));
  sim::require(exists(suitePath()), sim::Problem::BadSetting,
               "This zesim was built without its contract suite, which ZESIM_CONFORM=ON adds.");
  if (options.list) {
    // The names are the same on every machine.
    fmt::print("{}\n",
               fmt::join(listTests({.target = parseTarget(options.machine.target)}, options.filter), "\n"));
    return EXIT_SUCCESS;
  }
  const Environment environment = Environment::make(options.machine);
  const std::vector<std::string> names = listTests(environment, options.filter);
  const std::string json = claimFile(options.json, ".json");
  const std::string junit = claimFile(options.junit, ".xml");
  const SuiteRun description(environment, "--describe");
  if (description.worker.ending.status != 0)
    throw std::runtime_error(std::string(sim::trim(description.worker.output)));

  ConformanceRecord record{environment.target, environment.usesBundledLoader, description.answer};
  fmt::print("{} on {}\n", sim::counted(std::ssize(names), "test"), sim::printable(record.title()));
  std::map<std::string, std::vector<std::string>> skipped;
  for (const std::string& name : names) {
    const bool isForGpu = name.starts_with("Gpu");
    const Outcome& outcome = record.outcomes.emplace_back(
        record.has(isForGpu ? "GPU" : "NPU")
            ? runTest(environment, names, &name - names.data())
            : Outcome{name, Verdict::Skipped, isForGpu ? "It needs a GPU." : "It needs an NPU."});
    if (outcome.verdict == Verdict::Failed) print(outcome);
    if (outcome.verdict == Verdict::Skipped) skipped[outcome.detail].push_back(name);
  }
  for (const auto& [reason, tests] : skipped)
    print({tests.size() == 1 ? tests[0] : sim::counted(std::ssize(tests), "test"), Verdict::Skipped, reason});
  if (!json.empty()) sim::writeFile(json, record.toJson());
  if (!junit.empty()) sim::writeFile(junit, toJunit("zesim.conform", record.outcomes));
  return summarize(record.outcomes);
}

}  // namespace zesim::cli

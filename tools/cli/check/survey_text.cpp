#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "sim/core/text/text.h"
#include "tools/cli/check/survey.h"
#include "tools/cli/output/outcome.h"
#include "tools/cli/output/terminal.h"

namespace zesim::cli {
namespace {

std::string indented(std::string_view text) {
  std::string lines;
  for (const std::string& line : sim::split(sim::printable(text), '\n')) lines += fmt::format("  {}\n", line);
  return lines;
}

std::string listed(const std::vector<sim::LayerLabel>& layers) {
  constexpr size_t kMost = 8;
  std::vector<std::string> names;
  for (const sim::LayerLabel& layer : std::span(layers).first(std::min(kMost, layers.size())))
    names.push_back(fmt::format("'{}' ({})", layer.name, opName(layer)));
  return fmt::format("{}{}", fmt::join(names, ", "),
                     layers.size() > kMost ? fmt::format(" and {} more", layers.size() - kMost) : "");
}

std::string describe(const Survey& survey, const Survey::Refusal& refusal) {
  const sim::Judgement& judgement = survey.judgementOf(refusal);
  std::string text = judgement.explanation + '\n';
  if (judgement.outcome != sim::Judgement::Outcome::Refused)
    text += "On a device that takes the application down.\n";
  const bool wasAsked = survey.answers[refusal.machines.front()].settings.judge.intel != nullptr;
  if (!judgement.phrase.empty())
    text += fmt::format("The compiler {}: {}\n", wasAsked ? "says" : "would say", judgement.phrase);
  if (!refusal.reduced.empty())
    text += fmt::format("Reduced to {}, in {}\n", listed(refusal.reducedLayers), refusal.reduced);
  return text + "Remedy: " + survey.remedyOf(refusal);
}

std::string tableOf(const Survey& survey) {
  constexpr const char* kRow = "{:<14}{:<8}{:<10}{}";
  const bool hasEstimates = std::ranges::any_of(
      survey.answers, [](const MachineAnswer& each) { return each.judgement && each.judgement->estimate; });
  std::string table =
      fmt::format(kRow, "device", "driver", "compiler",
                  hasEstimates ? "verdict       latency, as the compiler estimates it\n" : "verdict\n");
  for (size_t i = 0; i < survey.answers.size(); ++i) {
    const MachineAnswer& answer = survey.answers[i];
    const Survey::Refusal* refusal = survey.refusalOf(i);
    std::string verdict = painted(stdout,
                                  refusal != nullptr ? Colour::Red
                                  : answer.isKnown() ? Colour::Green
                                                     : Colour::Yellow,
                                  answer.verdict());
    if (refusal != nullptr) verdict += fmt::format(" [{}]", refusal - survey.refusals.data() + 1);
    if (answer.judgement && answer.judgement->estimate)
      verdict +=
          fmt::format("{:>14} us", sim::grouped(std::llround(answer.judgement->estimate->microseconds)));
    const auto [device, release] = answer.settings.profile;
    table += fmt::format(kRow, device->name, toString(release->version), answer.compiler(), verdict + '\n');
  }
  return table;
}

std::string notesOf(const Survey& survey) {
  std::set<std::string> notes;
  for (const MachineAnswer& answer : survey.answers) {
    if (!answer.gap.empty())
      notes.insert((answer.isKnown() ? "The device takes it, but zesim could not run it:\n"
                                     : "zesim cannot tell. This says nothing against the model:\n") +
                   indented(answer.gap));
    if (!answer.delegated.empty())
      notes.insert(fmt::format("zesim would delegate {} to OpenVINO's CPU plugin:\n{}",
                               sim::counted(std::ssize(answer.delegated), "layer"),
                               indented(listed(answer.delegated))));
  }
  std::map<std::string, std::vector<std::string>> byReason;
  for (const auto& [machine, reason] : survey.leftOut) byReason[reason].push_back(machine);
  std::string leftOut;
  for (const auto& [reason, machines] : byReason)
    leftOut += indented(
        fmt::format("{}{}: {}", machines[0],
                    machines.size() > 1 ? fmt::format(" and {} more", machines.size() - 1) : "", reason));
  if (!leftOut.empty()) notes.insert("Left out:\n" + leftOut);
  return notes.empty() ? "" : fmt::format("\n{}", fmt::join(notes, "\n"));
}

}  // namespace

std::string toText(const Survey& survey) {
  const sim::Judge::Kind judge = survey.answers.front().settings.judge.kind;
  constexpr std::array kJudges = {"zesim's built-in rules", "Intel's compiler", "no compiler"};
  std::string text = fmt::format("{}, judged by {}\n\n{}", sim::printable(survey.model),
                                 kJudges[static_cast<size_t>(judge)], tableOf(survey));
  for (size_t i = 0; i < survey.refusals.size(); ++i)
    text += fmt::format("\n[{}] {}", i + 1, sim::trim(indented(describe(survey, survey.refusals[i])))) + '\n';
  text += notesOf(survey);
  if (judge == sim::Judge::Kind::Builtin && survey.refusals.empty())
    text += "\nThe rules miss some refusals. --compiler intel asks the compiler itself.\n";
  return text;
}

std::string toJunit(const Survey& survey) {
  Outcomes outcomes;
  for (size_t i = 0; i < survey.answers.size(); ++i) {
    const MachineAnswer& answer = survey.answers[i];
    const Survey::Refusal* refusal = survey.refusalOf(i);
    outcomes.push_back({answer.machine(),
                        refusal != nullptr ? Verdict::Failed
                        : answer.isKnown() ? Verdict::Passed
                                           : Verdict::Skipped,
                        refusal != nullptr ? describe(survey, *refusal) : answer.gap});
  }
  return toJunit("zesim check " + sim::printable(survey.model), outcomes);
}

}  // namespace zesim::cli

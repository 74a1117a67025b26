#include "tools/cli/check/check.h"

#include "sim/core/system/parallel.h"
#include "sim/core/text/text.h"
#include "sim/graph/judge/compilation.h"
#include "tools/cli/check/machines.h"
#include "tools/cli/check/reduce.h"
#include "tools/cli/check/survey.h"
#include "tools/cli/output/claim_file.h"
#include "tools/cli/output/terminal.h"

namespace zesim::cli {
namespace {

constexpr int kCannotTellStatus = 3;

MachineAnswer answerFor(const ModelInput& input, const sim::Settings& settings) {
  MachineAnswer answer{settings};
  try {
    auto [judgement, plan, gap] =
        sim::Compilation::of(input.files(), optionsFor(input.model(), settings), true);
    if (!judgement.isAccepted() && judgement.failure == sim::Judgement::Failure::Unreadable) {
      // This throws if the model is malformed, which is not the device's refusal.
      sim::CompileOptions unjudged = optionsFor(input.model(), settings);
      unjudged.judge = {sim::Judge::Kind::None};
      if (settings.judge.intel != nullptr) sim::Compilation::of(input.files(), unjudged);
    }
    if (plan) answer.delegated = std::move(plan->delegatedLayers);
    if (gap) answer.gap = gap->what();
    if (gap && input.hasBoundedDimension()) answer.gap += " --shape NAME=2x16 gives an input a static shape.";
    if (!gap || settings.judge.kind == sim::Judge::Kind::Intel) answer.judgement = std::move(judgement);
  } catch (const sim::Error& error) {
    if (error.problem() != sim::Problem::NotSimulated) throw;
    answer.gap = error.what();
  }
  return answer;
}

std::vector<MachineAnswer> askAll(const ModelInput& input, const std::vector<sim::Settings>& machines) {
  // Machines of one platform and compiler get the same answer from Intel's, so the later ones wait for the
  // cache.
  std::map<std::pair<int, sim::Version>, std::vector<size_t>> kinds;
  for (size_t i = 0; i < machines.size(); ++i) {
    const sim::Settings& each = machines[i];
    kinds[{each.profile.device->platform,
           each.judge.intel != nullptr ? each.judge.intel->version : sim::Version{}}]
        .push_back(i);
  }
  std::vector<MachineAnswer> answers(machines.size());
  const Progress progress(0, machines.size(), "machines asked");
  sim::parallelFor(kinds.size(), [&](size_t kind) {
    for (const size_t i : std::next(kinds.begin(), static_cast<ptrdiff_t>(kind))->second)
      answers[i] = answerFor(input, machines[i]);
  });
  return answers;
}

void saveReductions(Survey& survey, const ModelInput& input, const CheckOptions& options) {
  const std::string stem = std::filesystem::path(options.model.path).stem();
  for (Survey::Refusal& refusal : survey.refusals) {
    const MachineAnswer& answer = survey.answers[refusal.machines.front()];
    try {
      const Reduction reduction = reduce(input, answer.settings, *answer.judgement);
      refusal.reduced = saveReduction(reduction, answer.settings, options.reduceFolder, stem);
      refusal.reducedLayers = reduction.layers;
    } catch (const sim::Error& error) {
      fmt::print(stderr, "zesim: The model could not be reduced. {}\n", sim::printable(error.what()));
    }
  }
}

}  // namespace

int check(const CheckOptions& options) try {
  const Machines machines = chooseMachines(options.settings);
  const ModelInput input(options.model);
  const std::string advice = input.openDimensionAdvice();
  require(advice.empty(), sim::Problem::BadSetting, "{}", advice);
  // The other files may be meant to go there.
  if (!options.reduceFolder.empty()) std::filesystem::create_directories(options.reduceFolder);
  // Only once the model is read, so that swapped arguments do not empty it.
  const std::string json = claimFile(options.json, ".json");
  const std::string junit = claimFile(options.junit, ".xml");
  Survey survey =
      Survey::of(std::filesystem::path(options.model.path).filename(), askAll(input, machines.chosen));
  survey.leftOut = machines.leftOut;
  if (options.reduces) saveReductions(survey, input, options);
  fmt::print("{}", toText(survey));
  if (!json.empty()) sim::writeFile(json, toJson(survey));
  if (!junit.empty()) sim::writeFile(junit, toJunit(survey));
  if (!survey.refusals.empty()) return EXIT_FAILURE;
  return std::ranges::all_of(survey.answers, &MachineAnswer::isKnown) ? EXIT_SUCCESS : kCannotTellStatus;
} catch (const sim::Error& error) {
  if (error.problem() != sim::Problem::NotSimulated && error.problem() != sim::Problem::TooLarge) throw;
  fmt::print(stderr, "zesim cannot tell: {}\n", sim::printable(error.what()));
  return kCannotTellStatus;
} catch (const std::system_error& error) {
  sim::fail(sim::Problem::BadSetting, "{}.", error.what());
} catch (const std::exception& error) {
  // Any other status would be an answer.
  fmt::print(stderr, "zesim cannot tell, since it failed: {}\n", error.what());
  return kCannotTellStatus;
}

}  // namespace zesim::cli

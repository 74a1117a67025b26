#include "tools/cli/explain/explain.h"

#include "sim/core/text/text.h"
#include "sim/graph/judge/compilation.h"
#include "tools/cli/explain/plan_summary.h"
#include "tools/cli/output/claim_file.h"

namespace zesim::cli {

int explain(const ExplainOptions& options) try {
  const sim::Settings settings = sim::Settings::parse(options.settings);
  require(settings.hasNpu, sim::Problem::BadSetting, "Planning needs an NPU as the --device.");
  const ModelInput input(options.model);
  const std::string html = claimFile(options.html, ".html");
  const sim::CompileOptions compileOptions = optionsFor(input.model(), settings);
  auto [judgement, plan, gap] = sim::Compilation::of(input.files(), compileOptions, true);
  if (gap) sim::fail(gap->problem(), "{}: {}", options.model.path, gap->what());
  const bool hasPlan = plan.has_value();
  if (!hasPlan) plan = sim::Plan{.profile = settings.profile, .clusters = compileOptions.clusters};
  if (const std::string advice = input.openDimensionAdvice(); !advice.empty()) judgement.remedy = advice;
  const PlanSummary summary =
      PlanSummary::of(*plan, std::filesystem::path(options.model.path).filename(), settings.judge, judgement);
  if (!html.empty()) sim::writeFile(html, toHtml(summary));
  if (hasPlan || options.json) fmt::print("{}", options.json ? toJson(summary) : toText(summary));
  if (!hasPlan) {
    fmt::print(stderr, "zesim: {}\n",
               sim::printable(fmt::format("{}{}: {} {}", judgement.log, options.model.path,
                                          judgement.explanation, judgement.remedy)));
  }
  return judgement.isAccepted() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::system_error& error) {
  // A usage error, since status 1 would read as a refusal.
  sim::fail(sim::Problem::BadSetting, "{}.", error.what());
}

}  // namespace zesim::cli

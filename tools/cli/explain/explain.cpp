#include "tools/cli/explain/explain.h"

#include "sim/core/system/files.h"
#include "sim/core/text/text.h"
#include "sim/graph/ir/xml_reader.h"
#include "sim/graph/plan/planner.h"
#include "tools/cli/explain/plan_summary.h"

namespace zesim::cli {
namespace {

// The plan points into `weights`.
sim::Plan planFile(const std::filesystem::path& path, const sim::Settings& settings,
                   sim::MappedFile& weights) {
  const sim::MappedFile xml(path);
  const auto weightsPath = std::filesystem::path(path).replace_extension(".bin");
  const bool hasWeights = exists(weightsPath);
  if (hasWeights) weights = sim::MappedFile(weightsPath);
  try {
    return makePlan(sim::readModel(xml.bytes(), weights.bytes()), sim::CompileOptions::parse("", settings));
  } catch (const sim::Error& error) {
    std::string hint;
    if (sim::lowerCase(path.extension().string()) != ".xml") {
      hint =
          " `zesim explain` reads OpenVINO IR. For another format, let `zesim run --dump DIR` save what your "
          "program compiles.";
    } else if (!hasWeights &&
               std::string_view(error.what()).find("outside the weights") != std::string_view::npos) {
      hint = fmt::format(" They belong in {}, which is missing.", weightsPath.string());
    }
    throw sim::Error(error.problem(),
                     fmt::format("{}{}: {}{}", error.compilerLog(), path.string(), error.what(), hint));
  }
}

}  // namespace

int explain(const ExplainOptions& options) {
  const sim::Settings settings = sim::Settings::parse(options.settings);
  require(settings.hasNpu, sim::Problem::BadSetting, "Planning needs an NPU as the --device.");
  try {
    sim::MappedFile weights;
    const sim::Plan plan = planFile(options.model, settings, weights);
    const PlanSummary summary = PlanSummary::of(plan, std::filesystem::path(options.model).filename());
    if (!options.html.empty()) sim::writeFile(options.html, toHtml(summary));
    fmt::print("{}", options.json ? toJson(summary) : toText(summary));
    return plan.refusals.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::system_error& error) {
    // A usage error, since status 1 would read as a refusal.
    sim::fail(sim::Problem::BadSetting, "{}.", error.what());
  }
}

}  // namespace zesim::cli

#include "sim/npu/graphs/compiled_graph.h"

#include "sim/core/findings/findings.h"
#include "sim/driver/objects/context.h"
#include "sim/graph/ir/xml_reader.h"
#include "sim/graph/judge/compilation.h"
#include "sim/graph/plan/planner.h"
#include "sim/npu/graphs/dump.h"
#include "sim/npu/graphs/precision_list.h"

namespace zesim::sim {
namespace {

// The result codes are those of rule G5.
Refusal refusalOf(const Judgement& judgement, const Judge& judge) {
  constexpr std::array kResults = {ZE_RESULT_ERROR_INVALID_ARGUMENT, ZE_RESULT_ERROR_UNKNOWN,
                                   ZE_RESULT_ERROR_UNSUPPORTED_FEATURE};
  const bool isIntel = judge.kind == Judge::Kind::Intel;
  std::string message = judgement.explanation;
  Rule rule = Rule::GraphRefused;
  if (judgement.outcome != Judgement::Outcome::Refused) {
    rule = isIntel ? Rule::CompilerCrashed : Rule::CompilerWouldCrash;
    message += judgement.outcome == Judgement::Outcome::Hung
                   ? " On a device the application would hang with it."
                   : " On a device the compiler crashes, and takes the application down.";
  }
  if (!judgement.remedy.empty())
    message += (message.find('\n') == std::string::npos ? " " : "\n") + judgement.remedy;
  if (isIntel && !judgement.phrase.empty()) message += " The compiler says: " + judgement.phrase;
  return {kResults[static_cast<size_t>(judgement.failure)], rule, message, judgement.log};
}

std::shared_ptr<const GraphSignature> signatureOf(const std::vector<Argument>& arguments) {
  std::vector<GraphSignature::Argument> described;
  for (const Argument& each : arguments) {
    const TensorType stored = each.type.stored();
    described.push_back({each.isInput, each.acceptsStrides, nameInMessages(each), each.type.element,
                         each.type.shape, stored.element, stored.shape});
    if (!each.shapeOf) continue;
    const Argument& bounded = arguments[*each.shapeOf];
    described[*each.shapeOf].bounds = {described.size() - 1, bounded.openAxes, bounded.lowest};
  }
  return std::make_shared<GraphSignature>(std::move(described));
}

// Where the device's results are not the CPU's, by design.
void reportSurprises(const Plan& plan) {
  for (const auto& [layer, rows] : plan.paddedLayers) {
    report(
        Rule::ResultPadded,
        "Layer '{}' ({}) always gives {} rows on the NPU, with -1 in those that it does not use, and later "
        "layers compute on them too. The CPU gives only the valid rows. Drop the rows that start with -1.",
        layer.name, opName(layer), rows);
  }
  for (const Argument& argument : plan.arguments) {
    if (!argument.dropsInitializer) continue;
    report(Rule::StateInitializerDropped,
           "{} is a state whose first value in the model is not plainly zero. On the NPU it starts as zeros, "
           "and is reset to zeros. Set it before the first inference.",
           toString(argument));
  }
}

}  // namespace

CompiledGraph::CompiledGraph(NativeBinary binary, Plan plan, const CompileOptions& options,
                             const Settings& settings)
    : binary_(std::move(binary)),
      arguments_(withShapeArguments(plan.arguments)),
      profiles_(options.profiling),
      signature_(signatureOf(arguments_)) {
  if (plan.boundedModel) {
    workspaceBytes_ = WorkspaceLayout::of(plan).bytes;
    bounded_ = std::make_unique<BoundedProgram>(plan, options);
    planAtBounds_ = std::move(plan);
    planAtBounds_.constants.clear();
  } else {
    program_ = std::make_unique<Program>(std::move(plan));
    workspaceBytes_ = program_->workspaceBytes();
  }
  reservation_ = reserveMemory(binary_.bytes().size() + workspaceBytes_, ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
  count(Stat::DelegatedLayers, this->plan().delegatedLayers.size());
  reportSurprises(this->plan());
  precisionList_ = watchPrecisionList(options.higherPrecision, this->plan());
  if (settings.numericsFile.empty()) return;
  const ModelFiles files = contents().model;
  study_ = std::make_unique<numerics::Study>(
      readModel(files.xml, files.weights), options,
      numerics::Variant(this->plan().arguments, program(), boundedProgram()), settings);
}

std::shared_ptr<const CompiledGraph> CompiledGraph::compile(const ModelFiles& model,
                                                            std::string_view buildFlags,
                                                            const Settings& settings) {
  const Profile& profile = settings.profile;
  const CompileOptions options = CompileOptions::parse(buildFlags, settings);
  // Before planning, since a model that is refused is the one most worth explaining.
  if (!settings.dumpFolder.empty()) dumpModel(settings.dumpFolder, model, buildFlags, options);
  NativeBinary binary = NativeBinary::write(
      {profile.device->platform, profile.release->version, options.clusters, buildFlags, model});
  auto [judgement, plan, gap] = Compilation::of(binary.contents().model, options);
  if (!judgement.isAccepted()) throw refusalOf(judgement, options.judge);
  if (gap) throw Error(*gap);
  return std::make_shared<CompiledGraph>(std::move(binary), std::move(*plan), options, settings);
}

// A binary must be for this platform, and from no newer driver (rule G2).
std::shared_ptr<const CompiledGraph> CompiledGraph::load(Bytes bytes, const Settings& settings) {
  // Driver 1.30.0 answers a wrong magic as it does a truncated binary (rule R5).
  NativeBinary binary = NativeBinary::read(
      bytes, settings.profile.has(Feature::FirstStrides) ? Problem::TruncatedBinary : Problem::BadBinary);
  const NativeBinary::Contents made = binary.contents();
  const auto [device, release] = settings.profile;
  require(made.platform == device->platform, Problem::BadBinary,
          "The native binary is for platform {}, and this is {} ({}).", made.platform, device->platform,
          device->title);
  const auto maker = std::ranges::find(allReleases(), made.release, &ReleaseProfile::version);
  require(maker != allReleases().end() && made.release <= release->version, Problem::BadBinary,
          "The native binary comes from driver {}, which is newer than this one, {}.", toString(made.release),
          toString(release->version));
  require(made.clusters >= 1 && made.clusters <= device->clusters, Problem::BadBinary,
          "The native binary uses {} tiles, and the device has {}.", made.clusters, device->clusters);
  Settings makers = settings;
  makers.profile.release = &*maker;
  // It was judged when it was made.
  makers.judge = {Judge::Kind::None};
  CompileOptions options = CompileOptions::parse(made.buildFlags, makers);
  options.clusters = made.clusters;
  Plan plan = makePlan(readModel(made.model.xml, made.model.weights), options);
  return std::make_shared<CompiledGraph>(std::move(binary), std::move(plan), options, settings);
}

}  // namespace zesim::sim

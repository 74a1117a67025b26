#include "sim/npu/compiled_graph.h"

#include "sim/core/findings/findings.h"
#include "sim/driver/context.h"
#include "sim/graph/ir/xml_reader.h"
#include "sim/graph/plan/planner.h"
#include "sim/graph/plan/tiling/refusal.h"
#include "sim/npu/dump.h"

namespace zesim::sim {
namespace {

Plan planOf(const NativeBinary& binary, const CompileOptions& options) {
  const auto [xml, weights] = binary.contents().model;
  Plan plan = makePlan(readModel(xml, weights), options);
  requireAccepted(plan);
  return plan;
}

std::shared_ptr<const GraphSignature> signatureOf(const std::vector<Argument>& arguments) {
  std::vector<GraphSignature::Argument> described;
  for (const Argument& each : arguments) {
    const TensorType stored = each.type.stored();
    described.push_back({each.isInput, each.acceptsStrides, nameInMessages(each), each.type.element,
                         each.type.shape, stored.element, stored.shape});
  }
  return std::make_shared<GraphSignature>(std::move(described));
}

}  // namespace

CompiledGraph::CompiledGraph(NativeBinary binary, const CompileOptions& options)
    : binary_(std::move(binary)),
      program_(planOf(binary_, options)),
      profiles_(options.profiling),
      reservation_(reserveMemory(binary_.bytes().size() + program_.workspaceBytes(),
                                 ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)),
      signature_(signatureOf(arguments())) {
  count(Stat::DelegatedLayers, program_.plan().delegatedLayers);
  for (const Argument& argument : arguments()) {
    if (!argument.dropsInitializer) continue;
    report(Rule::StateInitializerDropped,
           "{} is a state whose first value in the model is not plainly zero. On the NPU it starts as zeros, "
           "and "
           "is reset to zeros. Set it before the first inference.",
           toString(argument));
  }
}

std::shared_ptr<const CompiledGraph> CompiledGraph::compile(Bytes container, std::string_view buildFlags,
                                                            const Settings& settings) {
  const Profile& profile = settings.profile;
  const CompileOptions options = CompileOptions::parse(buildFlags, settings);
  const ModelFiles model = openContainer(container, profile.release->compiler);
  // Before planning, since a model that is refused is the one most worth explaining.
  if (!settings.dumpFolder.empty()) dumpModel(settings.dumpFolder, model, buildFlags, options);
  return std::make_shared<CompiledGraph>(
      NativeBinary::write(
          {profile.device->platform, profile.release->version, options.clusters, buildFlags, model}),
      options);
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
  CompileOptions options = CompileOptions::parse(made.buildFlags, makers);
  options.clusters = made.clusters;
  return std::make_shared<CompiledGraph>(std::move(binary), options);
}

}  // namespace zesim::sim

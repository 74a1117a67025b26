#include "sim/graph/plan/tiling/refusal.h"

#include <fmt/ranges.h>

#include "sim/core/text/text.h"
#include "sim/graph/plan/geometry/distribution.h"
#include "sim/graph/plan/tiling/tile.h"

namespace zesim::sim {
namespace {

constexpr int64_t kFarthestRemedy = 4096;

bool isPrime(int64_t number) {
  for (int64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number > 1;
}

std::string describeCut(const DepthToSpaceSearch& search, const Dims& lastPiece) {
  const CompilerProfile& compiler = *search.profile.release->tiling;
  const int64_t height = search.input[kHeight];
  const int64_t count = (*search.counts())[kHeight];
  const std::string rows = counted(lastPiece[kHeight], "row");
  const std::string who =
      fmt::format("Driver {} (compiler {})", toString(search.profile.release->version), compiler.name);
  const std::string verdict = fmt::format("and {} cannot go to {} clusters.", rows, search.clusters);
  if (!compiler.cutsOnlyEqualPieces || search.rowsThatFit() == 0) {
    return fmt::format("{} cuts {} rows into {}. The last has {}, {}", who, height, counted(count, "piece"),
                       rows, verdict);
  }
  const std::string reason = isPrime(height)
                                 ? fmt::format("{} rows is prime, so the only cut that fits is", height)
                                 : fmt::format("The first such cut of {} rows that fits is", height);
  return fmt::format("{} cuts only equal pieces. {} {} pieces of {}, {}", who, reason, count, rows, verdict);
}

std::vector<std::string> reason(const Layer& layer, const DepthToSpaceSearch& search, const Dims& lastPiece) {
  const int64_t rows = search.rowsThatFit();
  return {fmt::format("Layer '{}' (DepthToSpace, {}, input {}) cannot be tiled on {}.",
                      layer.head().label.name, search.blocks.blocksFirst ? "blocks_first" : "depth_first",
                      fmt::join(search.input, "x"), search.profile.device->title),
          fmt::format("Its input and output take {} bytes, and a cluster holds {}: {}.",
                      grouped(search.bytesOf(search.input)), grouped(search.profile.device->tiling->budget),
                      rows == 0 ? "not even one row" : fmt::format("{} at most", counted(rows, "row"))),
          describeCut(search, lastPiece)};
}

// The nearest lengths of one axis, below and above, with which the layer is not refused.
void addNearest(std::vector<Remedy>& remedies, Remedy::Kind kind, DepthToSpaceSearch search) {
  const bool isHeight = kind == Remedy::Kind::Height;
  const size_t axis = isHeight ? kHeight : kChannels;
  const int64_t unit = isHeight ? 1 : search.blocks.size * search.blocks.size;
  const int64_t start = search.input[axis];
  for (const int64_t step : {-unit, unit}) {
    int64_t& length = search.input[axis] = start;
    // Upwards the search is bounded. Downwards it is not, since fewer channels give longer pieces, which may
    // work.
    for (int64_t tries = 0; (length += step) > 0 && (step < 0 || tries < kFarthestRemedy) && search.counts();
         ++tries) {
      if (search.refusedPiece()) continue;
      remedies.push_back({kind, std::to_string(length),
                          isHeight ? fmt::format("an input height of {}", length)
                                   : fmt::format("{} input channels", length)});
      break;
    }
  }
}

bool worksWith(Plan plan, const Profile& profile, int clusters) {
  tile(plan, profile, clusters);
  return plan.refusals.empty();
}

std::vector<Remedy> findRemedies(const Plan& plan, const DepthToSpaceSearch& search) {
  std::vector<Remedy> remedies;
  // Another shape is planned for this layer alone, which proves nothing if another could be refused.
  if (std::ranges::count_if(
          plan.layers, [](const Layer& layer) { return layer.head().label.type == "DepthToSpace"; }) == 1) {
    addNearest(remedies, Remedy::Kind::Height, search);
    addNearest(remedies, Remedy::Kind::Channels, search);
  }
  for (int clusters = plan.clusters - 1; clusters > 0; --clusters) {
    if (!worksWith(plan, plan.profile, clusters)) continue;
    remedies.push_back({Remedy::Kind::Tiles, std::to_string(clusters),
                        fmt::format("{} (NPU_TILES={})", counted(clusters, "tile"), clusters)});
    break;
  }
  const CompilerProfile* tried = plan.profile.release->tiling;
  for (const ReleaseProfile& release : allReleases()) {
    if (release.version < plan.profile.release->version ||
        std::exchange(tried, release.tiling) == release.tiling)
      continue;
    if (!worksWith(plan, {plan.profile.device, &release}, plan.clusters)) continue;
    remedies.push_back(
        {Remedy::Kind::Driver, toString(release.version), "driver " + toString(release.version)});
    break;
  }
  return remedies;
}

}  // namespace

Explanation Explanation::of(const Plan& plan, const RefusedLayer& refusal) {
  const DepthToSpaceSearch& search = refusal.search;
  const Layer& layer = plan.layers[refusal.layer];
  const Dims lastPiece = *search.refusedPiece();
  return {layer.head().label.name,
          fmt::format(
              "TilingStrategyAssignment Pass failed : Cannot get per cluster memory shapes. Shape {0}, "
              "Unsupported "
              "distribution: #VPU.DistributionInfo<mode = <SEGMENTED>, num_tiles = [1, 1, {1}, 1], "
              "num_clusters = {1} : i64{2}>",
              lastPiece, search.clusters,
              search.profile.device->tiling->uniformSegments ? ", uniform_distributed_segments = unit" : ""),
          reason(layer, search, lastPiece), findRemedies(plan, search)};
}

std::string toString(const Explanation& explanation) {
  return fmt::format("{}{}{}", fmt::join(explanation.reasoning, "\n"),
                     explanation.remedies.empty() ? "" : "\n", remediesOf(explanation));
}

std::string remediesOf(const Explanation& explanation) {
  std::string text = explanation.remedies.empty() ? "" : "Planned again, it works with any one of:";
  for (size_t i = 0; i < explanation.remedies.size(); ++i) {
    const bool sameKind = i > 0 && explanation.remedies[i - 1].kind == explanation.remedies[i].kind;
    text +=
        sameKind ? " (or " + explanation.remedies[i].value + ")" : "\n  - " + explanation.remedies[i].text;
  }
  return text;
}

}  // namespace zesim::sim

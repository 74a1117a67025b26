#include "sim/graph/judge/intel/verdict_cache.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/core/system/disk_cache.h"
#include "sim/core/system/parallel.h"
#include "sim/core/text/hash.h"
#include "sim/graph/judge/intel/installation.h"

namespace zesim::sim {
namespace {

using nlohmann::json;

// Part of the key, so that entries of another format are never opened.
constexpr int kVerdictVersion = 1;
constexpr size_t kVerdictBytes = size_t{256} << 20U;

// The weights are hashed in parts, on all cores, since that is all that a cached verdict costs.
std::string keyOf(const BridgeRequest& request) {
  constexpr size_t kPart = size_t{2} << 20U;
  const Bytes weights = request.model.weights;
  std::vector<std::string> hashes(weights.size() / kPart + 1);
  parallelFor(hashes.size(), [&](size_t i) {
    hashes[i] = hashText({weights.subspan(i * kPart, std::min(kPart, weights.size() - i * kPart))});
  });
  const std::string context = fmt::format("{} {} {} {}", kVerdictVersion, request.device->platform,
                                          fmt::join(hashes, ""), request.flags);
  return hashText({std::as_bytes(std::span(context)), request.model.xml});
}

json toEntry(const Judgement& judgement) {
  json entry = {{"version", kVerdictVersion}, {"outcome", judgement.outcome}, {"failure", judgement.failure},
                {"phrase", judgement.phrase}, {"log", judgement.log},         {"layer", judgement.layer}};
  if (!judgement.estimate) return entry;
  entry["microseconds"] = judgement.estimate->microseconds;
  entry["layers"] = json::object();
  for (const auto& [name, layer] : judgement.estimate->layers)
    entry["layers"][name] = {layer.microseconds, layer.strategy};
  return entry;
}

Judgement fromEntry(Bytes bytes) try {
  const auto* text = reinterpret_cast<const char*>(bytes.data());
  const json entry = json::parse(text, text + bytes.size());
  Judgement judgement{entry.at("outcome"), entry.at("failure"), entry.at("phrase"), entry.at("log"),
                      entry.at("layer")};
  require(static_cast<size_t>(judgement.outcome) < static_cast<size_t>(Judgement::Outcome::Hung) &&
              static_cast<size_t>(judgement.failure) <= static_cast<size_t>(Judgement::Failure::Container),
          Problem::BadBinary, "The verdict is none that is stored.");
  if (!entry.contains("microseconds")) return judgement;
  judgement.estimate = Estimate{entry.at("microseconds").get<double>()};
  for (const auto& [name, layer] : entry.at("layers").items())
    judgement.estimate->layers[name] = {layer.at(0).get<double>(), layer.at(1).get<std::string>()};
  return judgement;
} catch (const json::exception& error) {
  fail(Problem::BadBinary, "{}", error.what());
}

}  // namespace

Judgement throughVerdictCache(const BridgeRequest& request, const std::function<Judgement()>& ask) {
  const DiskCache cache(verdictsOf(*request.judge.intel), kVerdictBytes);
  const std::string key = keyOf(request);
  std::optional<Judgement> stored;
  cache.read(key, [&](Bytes bytes) { stored = fromEntry(bytes); });
  if (stored) return *stored;
  Judgement judgement = ask();
  // A faster machine, or a longer limit, may yet see it end.
  if (judgement.outcome == Judgement::Outcome::Hung) return judgement;
  const std::string text = toEntry(judgement).dump(-1, ' ', false, json::error_handler_t::replace);
  cache.write(key, std::as_bytes(std::span(text)));
  return judgement;
}

}  // namespace zesim::sim

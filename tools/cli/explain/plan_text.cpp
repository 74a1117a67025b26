#include <fmt/ranges.h>

#include "sim/core/text/text.h"
#include "tools/cli/explain/plan_summary.h"

namespace zesim::cli {
namespace {

using Row = std::array<std::string, 8>;
constexpr size_t kFirstNumber = 5;

Row rowOf(const LayerSummary& layer, const PlanSummary& summary) {
  std::string name = sim::printable(layer.name());
  std::ranges::replace(name, '\n', ' ');
  Row row = {name,
             layer.ops,
             fmt::format("{}", fmt::join(layer.shape, "x")),
             std::string(nameOf(layer.layer->engine)),
             std::string(layer.strategy()),
             "-",
             "-",
             "-"};
  if (!layer.isTiled()) return row;
  row[kFirstNumber] = std::to_string(layer.layer->pieces.size());
  row[kFirstNumber + 1] = std::to_string(layer.clusters);
  row[kFirstNumber + 2] =
      fmt::format("{} {:>3}%", sim::grouped(layer.peakBytes), summary.percentOfBudget(layer.peakBytes));
  return row;
}

std::string table(const std::vector<Row>& rows) {
  std::array<size_t, std::tuple_size_v<Row>> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += i < kFirstNumber ? fmt::format("{:<{}}", row[i], widths[i])
                               : fmt::format("{:>{}}", row[i], widths[i]);
      text += i + 1 < row.size() ? "  " : "\n";
    }
  }
  return text;
}

}  // namespace

std::string toText(const PlanSummary& summary) {
  std::vector<Row> rows = {
      {"layer", "ops", "result", "engine", "strategy", "pieces", "clusters", "peak bytes"}};
  for (const LayerSummary& layer : summary.layers) rows.push_back(rowOf(layer, summary));
  std::string text =
      fmt::format("{} on {}\n\n{}\n{}\n", summary.model, summary.machine(), table(rows), summary.verdict());
  if (summary.judgement.estimate) text += summary.latency() + '\n';
  for (const sim::Explanation& refusal : summary.refusals) text += toString(refusal) + '\n';
  return sim::printable(text);
}

}  // namespace zesim::cli

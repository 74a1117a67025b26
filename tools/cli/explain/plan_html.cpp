// The page of `zesim explain --html`: the verdict, the few layers that matter, and the rest in a table.
#include <fmt/ranges.h>

#include <numeric>

#include "sim/core/text/text.h"
#include "tools/cli/explain/drawings.h"

namespace zesim::cli {
namespace {

constexpr const char* kStyle = R"(
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(270px, 1fr)); gap: 12px }
.card { border: 1px solid #d5dae1; border-radius: 6px; padding: 10px } .card p { margin: 0; font-size: .9em }
.card.refused { border-color: #c0392b } .card .why { font-weight: 600; color: #2f6fb0 } .refused .why { color: #c0392b }
.c0 { fill: #56b4e9; background: #56b4e9 } .c1 { fill: #e69f00; background: #e69f00 } .c2 { fill: #35b58f; background: #35b58f }
.c3 { fill: #cc79a7; background: #cc79a7 } .c4 { fill: #e6d83c; background: #e6d83c } .c5 { fill: #8c8fe0; background: #8c8fe0 }
.halo { fill: #1d2430; background: #1d2430 } .tensor { fill: #e7eaee; background: #e7eaee }
.DPU { fill: #2f6fb0; background: #2f6fb0 } .SHAVE, .DMA { fill: #8fb8de; background: #8fb8de }
.piece { fill: none; stroke: #1d2430; stroke-width: 1 } .budget { fill: #c0392b }
)";

std::string figuresOf(const LayerSummary& row, const PlanSummary& summary) {
  if (row.refused) return "No cut that the compiler tries can be split.";
  if (!row.modelled()) return fmt::format("Because {}.", row.layer->notModelled);
  return fmt::format("{}, {}, {} bytes ({}%)", sim::counted(std::ssize(row.layer->pieces), "piece"),
                     sim::counted(static_cast<int64_t>(row.clusters), "cluster"), sim::grouped(row.peakBytes),
                     summary.percentOfBudget(row.peakBytes));
}

void addMemoryChart(xml_node body, const PlanSummary& summary) {
  add(body, "h2", "", "Peak memory of a cluster, layer by layer");
  addKey(body, {{"DPU", "DPU"}, {"SHAVE", "SHAVE or DMA"}, {"tensor", "not modelled"}, {"bad", "refused"}});
  xml_node svg = addSvg(body, 1180, 170);
  const double step = std::min(1180.0 / static_cast<double>(summary.layers.size()), 60.0);
  for (size_t i = 0; i < summary.layers.size(); ++i) {
    const LayerSummary& row = summary.layers[i];
    const bool known = row.isTiled();
    const double height = known ? std::max(1.0, 150.0 * static_cast<double>(row.peakBytes) /
                                                    static_cast<double>(summary.budget()))
                                : 150;
    xml_node link = add(svg, "a");
    link.append_attribute("href") = fmt::format("#layer{}", i).c_str();
    addRect(link,
            known         ? std::string(nameOf(row.layer->engine))
            : row.refused ? "bad"
                          : "tensor",
            {step * static_cast<double>(i), 168 - height, step * 0.85, height},
            fmt::format("{}: {}", row.name(), figuresOf(row, summary)));
  }
  addRect(svg, "budget", {0, 17, 1180, 1});
  addLabel(svg, 0, 12, fmt::format("budget: {} bytes", sim::grouped(summary.budget())));
}

void addVerdict(xml_node body, const PlanSummary& summary) {
  const sim::Judgement& judgement = summary.judgement;
  xml_node box = add(body, "div", judgement.isAccepted() ? "verdict" : "refusal");
  add(box, "h2", "", summary.verdict());
  if (judgement.estimate) add(box, "p", "", summary.latency());
  if (judgement.isAccepted()) {
    if (summary.judge.intel == nullptr)
      add(box, "p", "quiet",
          "Intel's compiler was not asked. --compiler intel does that, and adds its estimate of latency.");
    return;
  }
  for (const sim::Explanation& refusal : summary.allRefusals()) {
    for (const std::string& sentence : refusal.reasoning) add(box, "p", "", sentence);
    if (!refusal.remedies.empty()) add(box, "p", "", "Planned again, it works with any one of:");
    xml_node list = add(box, "ul");
    for (const sim::Remedy& remedy : refusal.remedies) add(list, "li", "", remedy.text);
    add(add(box, "p", "quiet", "The compiler says: "), "code", "", refusal.compilerMessage);
  }
}

std::string timeOf(const LayerSummary& row) {
  return row.estimate.microseconds > 0 ? fmt::format("{:.1f} us", row.estimate.microseconds) : "-";
}

// With the reason why each is shown.
std::vector<std::pair<size_t, std::string>> findNotable(const PlanSummary& summary) {
  constexpr size_t kMostNotable = 8;
  std::vector<std::pair<size_t, std::string>> notable;
  // A layer counts if its weight is above 0.
  const auto addHeaviest = [&](size_t most, const auto& weight, const std::string& reason) {
    std::vector<size_t> order(summary.layers.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](size_t i) {
      return weight(summary.layers[i]) <= 0 ||
             std::ranges::count(notable, i, &std::pair<size_t, std::string>::first) > 0;
    });
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return weight(summary.layers[i]); });
    order.resize(std::min({order.size(), most, kMostNotable - notable.size()}));
    for (const size_t i : order) notable.emplace_back(i, reason);
  };
  addHeaviest(
      kMostNotable, [](const LayerSummary& row) { return static_cast<int>(row.refused); }, "Refused");
  addHeaviest(
      4, [](const LayerSummary& row) { return row.estimate.microseconds; }, "Slow");
  addHeaviest(
      2, [](const LayerSummary& row) { return std::ssize(row.layer->pieces) - 1; }, "Many pieces");
  addHeaviest(
      2, [](const LayerSummary& row) { return row.modelled() ? row.peakBytes : 0; }, "Most memory");
  return notable;
}

void addCards(xml_node body, const PlanSummary& summary) {
  const auto notable = findNotable(summary);
  if (notable.empty()) return;
  add(body, "h2", "", "The layers that matter");
  add(body, "p", "quiet",
      "Outlined pieces run one after another. Each colour is one cluster's segment of a piece.");
  if (summary.judgement.estimate)
    add(body, "p", "quiet",
        "A time is the layer's span in the compiler's schedule, in which layers overlap.");
  std::vector<std::pair<std::string, std::string>> key;
  key.reserve(summary.plan->clusters + 1);
  for (int cluster = 0; cluster < summary.plan->clusters; ++cluster)
    key.emplace_back(clusterClass(cluster), fmt::format("cluster {}", cluster));
  key.emplace_back("halo", "halo: input rows that two segments read");
  addKey(body, key);
  xml_node cards = add(body, "div", "cards");
  for (const auto& [i, reason] : notable) {
    const LayerSummary& row = summary.layers[i];
    xml_node card = add(cards, "div", row.refused ? "card refused" : "card");
    add(card, "p", "why",
        row.estimate.microseconds > 0 ? fmt::format("{}: {}", reason, timeOf(row)) : reason);
    add(card, "h3", "", row.name());
    add(card, "p", "quiet", fmt::format("{}, {}", row.ops, fmt::join(row.shape, "×")));
    add(card, "p", "", fmt::format("{}, {}", nameOf(row.layer->engine), row.strategy()));
    add(card, "p", "", figuresOf(row, summary));
    drawLayer(card, *summary.plan, row);
    if (row.refused)
      drawRefusal(card, std::ranges::find(summary.plan->refusals, i, &sim::RefusedLayer::layer)->search);
  }
}

void addTable(xml_node body, const PlanSummary& summary) {
  xml_node folded = add(body, "details");
  add(folded, "summary", "", "All " + sim::counted(std::ssize(summary.layers), "device layer"));
  xml_node table = add(folded, "table");
  const auto addRow = [&](const char* tag, std::vector<std::string> cells) {
    constexpr size_t kFirstFigure = 5;
    if (!summary.judgement.estimate) cells.pop_back();
    xml_node line = add(table, "tr");
    for (size_t i = 0; i < cells.size(); ++i) add(line, tag, i < kFirstFigure ? "" : "number", cells[i]);
    return line;
  };
  addRow("th", {"layer", "ops", "result", "engine", "strategy", "pieces", "clusters", "of the budget",
                "compiler's estimate"});
  for (size_t i = 0; i < summary.layers.size(); ++i) {
    const LayerSummary& row = summary.layers[i];
    const auto figure = [&](auto value, const char* unit = "") {
      return row.isTiled() ? fmt::format("{}{}", value, unit) : "-";
    };
    xml_node line = addRow("td", {row.name(), row.ops, fmt::format("{}", fmt::join(row.shape, "×")),
                                  std::string(nameOf(row.layer->engine)), std::string(row.strategy()),
                                  figure(row.layer->pieces.size()), figure(row.clusters),
                                  figure(summary.percentOfBudget(row.peakBytes), "%"), timeOf(row)});
    line.append_attribute("id") = fmt::format("layer{}", i).c_str();
    line.append_attribute("title") = figuresOf(row, summary).c_str();
  }
}

}  // namespace

std::string toHtml(const PlanSummary& summary) {
  const Page page(summary.model + ": tiling", kStyle);
  const xml_node body = page.body;
  add(body, "h1", "", summary.model);
  add(body, "p", "quiet",
      summary.machine() +
          ". The cuts are zesim's, from the compiler's rules, and are not confirmed on a device.");
  addVerdict(body, summary);
  if (!summary.layers.empty()) {
    addCards(body, summary);
    addMemoryChart(body, summary);
    addTable(body, summary);
  }
  return page.text();
}

}  // namespace zesim::cli

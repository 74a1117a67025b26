// The page of `zesim explain --html`. It is built as a tree and written by pugixml, so a layer's name is
// only ever text.
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "sim/core/text/text.h"
#include "sim/graph/plan/geometry/distribution.h"
#include "tools/cli/explain/plan_summary.h"

namespace zesim::cli {
namespace {

using pugi::xml_node;
using sim::Box;
using sim::Dims;

constexpr const char* kStyle = R"(
body { font: 14px/1.45 system-ui, sans-serif; color: #1d2430; background: #fff; max-width: 1180px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; margin: 0 } h2 { font-size: 1.15em; margin: 1.6em 0 .4em } h3 { font-size: 1em; margin: 0 }
h1, h3, code { overflow-wrap: anywhere } p { margin: .35em 0 } .quiet { color: #5b6675 }
.refusal { border-left: 4px solid #c0392b; background: #fdf1ef; padding: .5em 1em; margin: 1em 0 }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(270px, 1fr)); gap: 12px }
.card { border: 1px solid #d5dae1; border-radius: 6px; padding: 10px } .card p { margin: 0; font-size: .9em }
.card.refused { border-color: #c0392b } .card:target { outline: 3px solid #f0b429 }
svg { display: block; width: 100%; margin-top: 6px } text { font-size: 11px; fill: #5b6675 }
.key { display: inline-block; width: .9em; height: .9em; margin: 0 .3em -.1em 1em } .key:first-child { margin-left: 0 }
.c0 { fill: #56b4e9; background: #56b4e9 } .c1 { fill: #e69f00; background: #e69f00 } .c2 { fill: #35b58f; background: #35b58f }
.c3 { fill: #cc79a7; background: #cc79a7 } .c4 { fill: #e6d83c; background: #e6d83c } .c5 { fill: #8c8fe0; background: #8c8fe0 }
.halo { fill: #1d2430; background: #1d2430 } .tensor { fill: #e7eaee; background: #e7eaee } .bad { fill: #c0392b; background: #c0392b }
.DPU { fill: #2f6fb0; background: #2f6fb0 } .SHAVE, .DMA { fill: #8fb8de; background: #8fb8de }
.piece { fill: none; stroke: #1d2430; stroke-width: 1 } .budget { fill: #c0392b }
)";

// Beyond this many, the segments of a layer would be thinner than a pixel.
constexpr size_t kMostDrawn = 1024;

xml_node add(xml_node parent, const char* tag, const std::string& classes = "",
             const std::string& text = "") {
  xml_node node = parent.append_child(tag);
  if (!classes.empty()) node.append_attribute("class") = classes.c_str();
  if (!text.empty()) node.text() = sim::printable(text).c_str();
  return node;
}

struct Area {
  double x;
  double y;
  double width;
  double height;
};

xml_node addRect(xml_node svg, const std::string& classes, const Area& area,
                 const std::string& tooltip = "") {
  xml_node rect = add(svg, "rect", classes);
  for (const auto& [name, value] :
       {std::pair{"x", area.x}, {"y", area.y}, {"width", area.width}, {"height", area.height}}) {
    rect.append_attribute(name).set_value(value, 5);
  }
  if (!tooltip.empty()) add(rect, "title", "", tooltip);
  return rect;
}

void addLabel(xml_node svg, double x, double y, const std::string& text) {
  xml_node label = add(svg, "text", "", text);
  label.append_attribute("x") = x;
  label.append_attribute("y") = y;
}

xml_node addSvg(xml_node parent, int width, int height) {
  xml_node svg = add(parent, "svg");
  svg.append_attribute("viewBox") = fmt::format("0 0 {} {}", width, height).c_str();
  return svg;
}

void addKey(xml_node parent, const std::vector<std::pair<std::string, std::string>>& entries) {
  xml_node line = add(parent, "p", "quiet");
  for (const auto& [classes, meaning] : entries) {
    add(line, "span", "key " + classes);
    add(line, "span", "", meaning);
  }
}

std::string clusterClass(int cluster) { return fmt::format("c{}", cluster); }

// Draws two axes of a tensor on an area.
struct Projection {
  Area area;
  Dims shape;
  std::optional<size_t> down;
  std::optional<size_t> across;

  [[nodiscard]] Area of(const Box& box) const {
    const auto share = [&](std::optional<size_t> axis, const Dims& dims, double whole) {
      return axis ? static_cast<double>(dims[*axis]) / static_cast<double>(shape[*axis]) : whole;
    };
    return {area.x + area.width * share(across, box.origin, 0),
            area.y + area.height * share(down, box.origin, 0), area.width * share(across, box.shape, 1),
            area.height * share(down, box.shape, 1)};
  }

  [[nodiscard]] std::string caption() const {
    const auto axisName = [&](size_t axis) {
      return shape.size() == 4 ? fmt::format("{} {}", "NCHW"[axis], shape[axis])
                               : std::to_string(shape[axis]);
    };
    return (down ? "↓ " + axisName(*down) + "  " : "") + (across ? "→ " + axisName(*across) : "");
  }
};

// Height goes down, and another axis that is cut goes across.
Projection projectResult(const LayerSummary& row, const Area& area) {
  const size_t rank = row.shape.size();
  Projection projection{area, row.shape};
  if (rank >= 2) projection.down = row.layer->head().op->sliding() != nullptr ? 2 : rank - 2;
  if (rank >= 1 && projection.down != rank - 1) projection.across = rank - 1;
  const Dims& first = row.layer->pieces.front().segments.front().result.shape;
  for (size_t axis = rank; axis-- > 0;) {
    if (axis != projection.down && first[axis] != row.shape[axis]) projection.across = axis;
  }
  return projection;
}

// A lane for each cluster with the rows that it reads, and beside them the rows that several segments read.
void drawWindows(xml_node svg, const sim::Plan& plan, const sim::Layer& layer) {
  const Dims& shape = plan.values[layer.head().operands[0]].shape;
  const Projection input{{0, 2, 22, 100}, shape, 2};
  addRect(svg, "tensor", input.area);
  std::set<std::tuple<int64_t, int64_t, int>> windows;
  for (const sim::Piece& piece : layer.pieces) {
    for (const sim::Segment& segment : piece.segments)
      windows.emplace(segment.windows[0].origin[2], segment.windows[0].end(2), segment.cluster);
  }
  std::pair<int64_t, int64_t> previous{0, 0};
  for (const auto& [first, last, cluster] : windows) {
    Area lane = input.of(Box::whole(shape).along(2, first, last - first));
    lane.x = 25 + 7 * cluster;
    lane.width = 6;
    addRect(svg, clusterClass(cluster), lane,
            fmt::format("cluster {} reads rows {} to {}", cluster, first, last - 1));
    if (first < previous.second && std::pair(first, last) != previous) {
      addRect(svg, "halo", input.of(Box::whole(shape).along(2, first, previous.second - first)),
              fmt::format("halo: rows {} to {}", first, previous.second - 1));
    }
    previous = {first, last};
  }
  addLabel(svg, 0, 116, fmt::format("input ↓ {}", shape[2]));
}

void drawLayer(xml_node card, const sim::Plan& plan, const LayerSummary& row) {
  const sim::Layer& layer = *row.layer;
  if (layer.pieces.empty()) return;
  if (layer.pieces.size() * row.clusters > kMostDrawn) {
    add(card, "p", "quiet", "Too many segments to draw. --json lists them.");
    return;
  }
  xml_node svg = addSvg(card, 260, 120);
  const bool slides =
      layer.head().op->sliding() != nullptr && plan.values[layer.head().operands[0]].shape.product() > 0;
  if (slides) drawWindows(svg, plan, layer);
  const double left = slides ? 84 : 1;
  const Projection result = projectResult(row, {left, 2, 259 - left, 100});
  for (const sim::Piece& piece : layer.pieces) {
    for (const sim::Segment& segment : piece.segments) {
      addRect(svg, row.modelled() ? clusterClass(segment.cluster) : "tensor", result.of(segment.result),
              fmt::format("cluster {} computes {} at {}", segment.cluster, segment.result.shape,
                          segment.result.origin));
    }
  }
  for (const sim::Piece& piece : layer.pieces) addRect(svg, "piece", result.of(piece.result));
  addLabel(svg, left, 116, "result " + result.caption());
}

// The pieces that the compiler cut, with a lane for each cluster: red where it would get no row.
void drawRefusal(xml_node card, const sim::DepthToSpaceSearch& search) {
  xml_node svg = addSvg(card, 260, 120);
  const Projection input{{1, 2, 258, 100}, search.input, 2};
  const int64_t count = std::min<int64_t>((*search.counts())[2], kMostDrawn);
  const auto pieces = sim::cutIntoPieces(search.input, {1, 1, count, 1}, {});
  for (const Box& piece : *pieces) {
    Area lane = input.of(piece);
    lane.width /= search.clusters;
    for (int cluster = 0; cluster < search.clusters; ++cluster, lane.x += lane.width) {
      addRect(svg, cluster < piece.shape[2] ? clusterClass(cluster) : "bad", lane);
    }
    addRect(svg, "piece", input.of(piece));
  }
  addLabel(svg, 1, 116, fmt::format("input ↓ H {}  → clusters; red ones get no row", search.input[2]));
}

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
    const bool known = row.modelled() && !row.refused;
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

void addRefusal(xml_node body, const sim::Explanation& refusal) {
  xml_node box = add(body, "div", "refusal");
  for (const std::string& sentence : refusal.reasoning) add(box, "p", "", sentence);
  if (!refusal.remedies.empty()) add(box, "p", "", "Planned again, it works with any one of:");
  xml_node list = add(box, "ul");
  for (const sim::Remedy& remedy : refusal.remedies) add(list, "li", "", remedy.text);
  add(add(box, "p", "quiet", "The compiler says: "), "code", "", refusal.compilerMessage);
}

void addCards(xml_node body, const PlanSummary& summary) {
  add(body, "h2", "", "Pieces, segments and halos");
  add(body, "p", "quiet",
      "Outlined pieces run one after another. Each colour is one cluster's segment of a piece.");
  std::vector<std::pair<std::string, std::string>> key;
  key.reserve(summary.plan->clusters + 1);
  for (int cluster = 0; cluster < summary.plan->clusters; ++cluster)
    key.emplace_back(clusterClass(cluster), fmt::format("cluster {}", cluster));
  key.emplace_back("halo", "halo: input rows that two segments read");
  addKey(body, key);
  xml_node cards = add(body, "div", "cards");
  for (size_t i = 0; i < summary.layers.size(); ++i) {
    const LayerSummary& row = summary.layers[i];
    xml_node card = add(cards, "div", row.refused ? "card refused" : "card");
    card.append_attribute("id") = fmt::format("layer{}", i).c_str();
    add(card, "h3", "", row.name());
    add(card, "p", "quiet", fmt::format("{}, {}", row.ops, fmt::join(row.shape, "×")));
    add(card, "p", "", fmt::format("{}, {}", nameOf(row.layer->engine), row.strategy()));
    add(card, "p", "", figuresOf(row, summary));
    drawLayer(card, *summary.plan, row);
    if (row.refused)
      drawRefusal(card, std::ranges::find(summary.plan->refusals, i, &sim::RefusedLayer::layer)->search);
  }
}

}  // namespace

std::string toHtml(const PlanSummary& summary) {
  pugi::xml_document document;
  xml_node html = add(document, "html");
  html.append_attribute("lang") = "en";
  xml_node head = add(html, "head");
  add(head, "title", "", summary.model + ": tiling");
  add(head, "style", "", kStyle);
  xml_node body = add(html, "body");
  add(body, "h1", "", summary.model);
  add(body, "p", "quiet",
      summary.machine() + ". Planned by zesim from the compiler's rules, and not confirmed on a device.");
  add(body, "p", "", summary.verdict());
  for (const sim::Explanation& refusal : summary.refusals) addRefusal(body, refusal);
  addMemoryChart(body, summary);
  addCards(body, summary);
  std::ostringstream page;
  page << "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n";
  document.save(page, "",
                pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return page.str() + '\n';
}

}  // namespace zesim::cli

#include "sim/core/text/markup.h"

#include <fmt/format.h>

#include <sstream>

#include "sim/core/text/text.h"

namespace zesim::sim::markup {

namespace {

constexpr const char* kSharedStyle = R"(
body { font: 14px/1.45 system-ui, sans-serif; color: #1d2430; background: #fff; max-width: 1180px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; margin: 0 } h2 { font-size: 1.15em; margin: 1.6em 0 .4em } h3 { font-size: 1em; margin: 0 }
h1, h3, code { overflow-wrap: anywhere } p { margin: .35em 0 } .quiet { color: #5b6675 }
.refusal { border-left: 4px solid #c0392b; background: #fdf1ef; padding: .5em 1em; margin: 1em 0 }
.verdict { border-left: 4px solid #2e8b57; background: #eff8f2; padding: .5em 1em; margin: 1em 0 } .verdict h2, .refusal h2 { margin: .2em 0; font-size: 1.3em }
details { margin: 1.6em 0; overflow-x: auto } summary { font-size: 1.15em; font-weight: 700; cursor: pointer }
table { border-collapse: collapse; width: 100%; margin-top: .6em; font-size: .92em } td:first-child { overflow-wrap: anywhere; min-width: 12em }
th, td { text-align: left; padding: 3px 8px; border-bottom: 1px solid #e7eaee } .number { text-align: right; white-space: nowrap } tr:target { background: #fdf3d4 }
svg { display: block; width: 100%; margin-top: 6px } text { font-size: 11px; fill: #5b6675 }
.key { display: inline-block; width: .9em; height: .9em; margin: 0 .3em -.1em 1em } .key:first-child { margin-left: 0 } .bad { fill: #c0392b; background: #c0392b })";

}  // namespace

Page::Page(const std::string& title, const char* style) {
  xml_node html = add(document_, "html");
  html.append_attribute("lang") = "en";
  head = add(html, "head");
  add(head, "title", "", title);
  add(head, "style", "", std::string(kSharedStyle) + style);
  body = add(html, "body");
}

std::string Page::text() const {
  std::ostringstream page;
  page << "<!DOCTYPE html>\n<meta charset=\"utf-8\"/>\n";
  document_.save(page, "",
                 pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return page.str() + '\n';
}

xml_node add(xml_node parent, const char* tag, const std::string& classes, const std::string& text) {
  xml_node node = parent.append_child(tag);
  if (!classes.empty()) node.append_attribute("class") = classes.c_str();
  if (!text.empty()) node.text() = printable(text).c_str();
  return node;
}

xml_node addRect(xml_node svg, const std::string& classes, const Area& area, const std::string& tooltip) {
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

}  // namespace zesim::sim::markup

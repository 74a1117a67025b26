#include "tools/cli/output/annotations.h"

#include <fmt/format.h>

#include <map>

#include "sim/core/system/environment.h"
#include "sim/core/text/text.h"

namespace zesim::cli {
namespace {

namespace fs = std::filesystem;

struct Position {
  std::string file;
  int line;
};

// Messages have ", at FILE:LINE:".
std::optional<Position> positionIn(std::string_view message) {
  constexpr std::string_view kOpening = ", at ";
  const size_t start = message.find(kOpening);
  if (start == std::string_view::npos) return std::nullopt;
  const std::vector<std::string> parts = sim::split(message.substr(start + kOpening.size()), ':');
  const std::optional<int> line = parts.size() > 1 ? sim::parseNumber<int>(parts[1]) : std::nullopt;
  return line ? std::optional(Position{parts[0], *line}) : std::nullopt;
}

// GitHub wants a path from the repository's root, and a finding has a bare name. That stays unless exactly
// one file has it.
std::string pathOf(const std::string& name) {
  const fs::path root = sim::variable("GITHUB_WORKSPACE");
  std::vector<fs::path> found;
  std::error_code error;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (entry->path().filename() == name) found.push_back(entry->path().lexically_relative(root));
  }
  return found.size() == 1 ? found[0].string() : name;
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char letter : sim::printable(text))
    safe += special.find(letter) == std::string_view::npos ? std::string(1, letter)
                                                           : fmt::format("%{:02X}", static_cast<int>(letter));
  return safe;
}

}  // namespace

std::string toAnnotations(const Report& report) {
  if (sim::variable("GITHUB_ACTIONS") != "true") return {};
  std::map<std::string, std::string> paths;
  std::string text;
  for (const sim::Finding& finding : report.findings) {
    const sim::Severity severity = report.severityOf(finding);
    const std::optional<Position> position = positionIn(finding.message);
    if (severity == sim::Severity::Note || !position) continue;
    std::string& path = paths[position->file];
    if (path.empty()) path = pathOf(position->file);
    text += fmt::format("::{} file={},line={},title={}::{}\n", nameOf(severity), escaped(path, "%\n:,"),
                        position->line, infoOf(finding.rule).id, escaped(finding.message, "%\n"));
  }
  return text;
}

}  // namespace zesim::cli

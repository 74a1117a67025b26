#include "tools/cli/output/terminal.h"

#include <fmt/color.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "sim/core/text/text.h"

namespace zesim::cli {
namespace {

bool isTerminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return isatty(fileno(stream)) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace

std::string painted(std::FILE* stream, Colour colour, std::string_view text) {
  const char* refusal = std::getenv("NO_COLOR");
  if (!isTerminal(stream) || (refusal != nullptr && *refusal != '\0')) return std::string(text);
  using enum fmt::terminal_color;
  return fmt::format(fg(std::array{red, yellow, green}[static_cast<size_t>(colour)]), "{}", text);
}

// It is cut short, since a line that wraps could not be cleared.
Progress::Progress(size_t count, size_t total, std::string_view label) {
  if (isTerminal(stderr))
    std::fputs(fmt::format("{}/{} {:.60}", count, total, sim::printable(label)).c_str(), stderr);
}

Progress::~Progress() {
  if (isTerminal(stderr)) std::fputs(fmt::format("\r{:76}\r", "").c_str(), stderr);
}

}  // namespace zesim::cli

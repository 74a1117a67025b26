#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace zesim::sim {

std::string lowerCase(std::string_view text);
bool equalIgnoringCase(std::string_view first, std::string_view second);
std::string_view trim(std::string_view text);
// The trimmed parts between separators, without the empty ones.
std::vector<std::string> split(std::string_view text, char separator);
// From NAME=VALUE pairs between separators. Empty if the name is not there.
std::string valueAmongPairs(std::string_view pairs, char separator, std::string_view name);
size_t editDistance(std::string_view first, std::string_view second);
// By edit distance, in any letter case. `names` is not empty.
std::string_view nearestName(std::string_view text, std::span<const std::string_view> names);
// Spells out control characters other than line feeds, so that a name cannot steer a terminal.
std::string printable(std::string_view text);
// As one word for a POSIX shell.
std::string shellQuoted(std::string_view text);
// "1,470,976".
std::string grouped(int64_t number);
// "1 row", "2 rows".
std::string counted(int64_t count, std::string_view noun);

// Nothing unless all of `text`, spaces around it aside, is one number.
template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
  text = trim(text);
  Number value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace zesim::sim

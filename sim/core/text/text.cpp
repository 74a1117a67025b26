#include "sim/core/text/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace zesim::sim {
size_t editDistance(std::string_view first, std::string_view second) {
  std::vector<size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t changed = std::exchange(diagonal, row[i]) + (letter == second[i - 1] ? 0 : 1);
      row[i] = std::min({changed, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string valueAmongPairs(std::string_view pairs, char separator, std::string_view name) {
  for (const std::string& pair : split(pairs, separator)) {
    if (pair.starts_with(name) && pair[name.size()] == '=') return pair.substr(name.size() + 1);
  }
  return {};
}

std::string_view nearestName(std::string_view text, std::span<const std::string_view> names) {
  const std::string wanted = lowerCase(trim(text));
  // Of two that differ only in letter case, the exact one.
  return std::ranges::min(names, {}, [&](std::string_view name) {
    return std::pair(editDistance(wanted, lowerCase(name)), name != text);
  });
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  // Not std::tolower, which follows the host program's locale.
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool equalIgnoringCase(std::string_view first, std::string_view second) {
  return first.size() == second.size() && lowerCase(first) == lowerCase(second);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t first = 0; first <= text.size();) {
    const size_t last = std::min(text.find(separator, first), text.size());
    if (const auto part = trim(text.substr(first, last - first)); !part.empty()) parts.emplace_back(part);
    first = last + 1;
  }
  return parts;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    // The second range of control characters, U+0080 to U+009F, takes two bytes in UTF-8.
    const bool isSecondRange = safe.ends_with('\xc2') && code >= 0x80 && code < 0xa0;
    if (isSecondRange) safe.pop_back();
    if ((code < ' ' && c != '\n') || code == 0x7f || isSecondRange) {
      safe += fmt::format("\\x{:02x}", code);
    } else {
      safe += c;
    }
  }
  return safe;
}

std::string shellQuoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

std::string grouped(int64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace zesim::sim

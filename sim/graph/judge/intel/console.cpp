#include "sim/graph/judge/intel/console.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

constexpr auto kNowhere = std::string_view::npos;

// MLIR writes a quote or a byte outside ASCII as a backslash and two digits.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned code = static_cast<unsigned char>(text[i]);
    if (text[i] == '\\' && i + 1 < text.size() && text[++i] != '\\') {
      const std::string_view digits = text.substr(i++, 2);
      std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
    }
    plain += static_cast<char>(code);
  }
  return plain;
}

std::string layerAt(std::string_view location) {
  constexpr std::string_view kName = "name = \"";
  const size_t start = location.find(kName);
  const auto isOfType = [&](std::string_view type) {
    return location.find(fmt::format("type = \"{}\"", type)) != kNowhere;
  };
  // These say only that it was somewhere in the model.
  if (start == kNowhere || std::ranges::any_of(std::array{"Func", "Module", "Result"}, isOfType)) return {};
  location.remove_prefix(start + kName.size());
  return unescaped(location.substr(0, location.find('"')));
}

// An entry may go on over more lines. Those of lower levels come only if the program asks for them.
std::vector<std::string> errorsIn(std::string_view console) {
  std::vector<std::string> entries;
  bool isError = false;
  for (const std::string& line : split(console, '\n')) {
    const auto startsWith = [&](std::initializer_list<std::string_view> starts) {
      return std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); });
    };
    if (startsWith({"[ERROR]", "loc(", "LLVM ERROR", "wine: "})) {
      isError = true;
      entries.push_back(line);
    } else if (startsWith({"[INFO]", "[WARNING]", "[DEBUG]", "[TRACE]"})) {
      isError = false;
    } else if (isError) {
      entries.back() += '\n' + line;
    }
  }
  return entries;
}

// The log wraps the reason in lines that are always there.
std::string reasonInLog(std::string_view log) {
  constexpr std::string_view kTag = "[NPU_VCL]";
  const size_t end = log.find(kTag, 1);
  const bool isUnread = log.find("Failed to read/deserialize") < end;
  if (isUnread && end != kNowhere) log.remove_prefix(end);
  const std::vector<std::string> lines = split(log.substr(0, log.find(kTag, 1)), '\n');
  if (lines.empty()) return {};
  return std::string(
      trim(std::string_view(lines.back()).substr(lines.back().starts_with(kTag) ? kTag.size() : 0)));
}

}  // namespace

Judgement readConsole(std::string_view console, std::string_view log) {
  constexpr size_t kMostEntries = 20;
  constexpr size_t kLongestEntry = 4000;
  constexpr std::string_view kLocated = ": error: ";
  constexpr std::string_view kTagged = "[vpux-compiler] ";
  Judgement judgement{.outcome = Judgement::Outcome::Refused};
  const std::vector<std::string> errors = errorsIn(console);
  // The last reason counts. Earlier ones can be from an attempt that the compiler gave up.
  for (size_t i = errors.size() - std::min(errors.size(), kMostEntries); i < errors.size(); ++i) {
    const std::string entry = errors[i].substr(0, kLongestEntry);
    judgement.log += entry + '\n';
    if (const size_t located = entry.find(kLocated); located != kNowhere) {
      judgement.phrase = entry.substr(located + kLocated.size());
      judgement.layer = layerAt(entry.substr(0, located));
    } else if (const size_t tagged = entry.find(kTagged); tagged != kNowhere) {
      if (entry.compare(tagged + kTagged.size(), 11, "Failed Pass") != 0)
        judgement.phrase = entry.substr(tagged + kTagged.size());
    } else if (entry.starts_with("wine: ")) {
      // The addresses that follow differ from run to run.
      judgement.phrase = entry.substr(6, std::min(entry.find(" to "), entry.find(" at ")) - 6);
      judgement.layer.clear();
    } else if (entry.starts_with("LLVM ERROR") &&
               (judgement.phrase.empty() || entry.find("infer result") == kNowhere)) {
      judgement.phrase = entry;
    }
  }
  judgement.log += log;
  if (judgement.phrase.empty()) judgement.phrase = reasonInLog(log);
  return judgement;
}

}  // namespace zesim::sim

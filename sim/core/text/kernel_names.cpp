#include "sim/core/text/kernel_names.h"

#include <cxxabi.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

void eraseAll(std::string& text, std::string_view part) {
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos;) text.erase(at, part.size());
}

// What lies in no more than `deepest` pairs of these brackets.
std::string shallow(std::string_view text, char open, char close, int deepest) {
  std::string kept;
  int depth = 0;
  for (const char letter : text) {
    depth -= letter == close ? 1 : 0;
    if (depth <= deepest) kept += letter;
    depth += letter == open ? 1 : 0;
  }
  return kept;
}

// Of a name that ends in a template's arguments.
std::string lastArgument(std::string_view name) {
  const size_t end = name.find_last_not_of(' ', name.size() - 2) + 1;
  size_t start = end;
  for (int depth = 0; start > 0 && (depth > 0 || (name[start - 1] != ',' && name[start - 1] != '<')); --start)
    depth += name[start - 1] == '>' ? 1 : name[start - 1] == '<' ? -1 : 0;
  start = name.find_first_not_of(' ', start);
  return std::string(name.substr(start, end - start));
}

}  // namespace

std::string readableKernelName(std::string_view name) {
  constexpr size_t kLongest = 120;
  if (!name.starts_with("_Z")) return std::string(name);
  std::string text = demangled(std::string(name));
  eraseAll(text, "(anonymous namespace)::");
  text = shallow(text, '(', ')', 0);
  for (const std::string_view noise : {"typeinfo name for ", "_V1::", "() const", "()", "::operator"})
    eraseAll(text, noise);
  // SYCL runs another kernel for a range that it rounds up.
  while (text.ends_with('>') && (text.starts_with("sycl::detail::__pf_kernel_wrapper<") ||
                                 text.starts_with("sycl::detail::RoundedRangeKernel")))
    text = lastArgument(text);
  for (int deepest = 2; deepest >= 0 && text.size() > kLongest; --deepest)
    text = shallow(text, '<', '>', deepest);
  return text;
}

bool matchesKernel(std::string_view pattern, std::string_view name) {
  // To fnmatch a bracket would open a set of characters.
  std::string plain;
  for (const char letter : pattern) plain += letter == '[' ? "\\[" : std::string(1, letter);
  return pattern == name || (pattern.starts_with("_Z") && readableKernelName(pattern) == name) ||
         fnmatch(plain.c_str(), readableKernelName(name).c_str(), 0) == 0;
}

std::string suggestKernels(std::string_view pattern, const std::vector<std::string>& launched) {
  constexpr size_t kMost = 3;
  std::vector<std::string_view> rest(launched.begin(), launched.end());
  std::vector<std::string_view> nearest;
  while (!rest.empty() && nearest.size() < kMost) {
    // A pattern is often a part of a long name.
    const auto holder = std::ranges::find_if(rest, [&](std::string_view name) {
      return matchesKernel(fmt::format("*{}*", lowerCase(pattern)), lowerCase(name));
    });
    std::erase(rest, nearest.emplace_back(holder != rest.end() ? *holder : nearestName(pattern, rest)));
  }
  return nearest.empty() ? "" : fmt::format(" Did you mean '{}'?", fmt::join(nearest, "' or '"));
}

std::vector<std::string> splitAroundKernelNames(std::string_view list) {
  std::vector<std::string> parts;
  bool goesOn = false;
  for (std::string& piece : split(list, ',')) {
    if (!std::exchange(goesOn, piece.ends_with('\\'))) parts.emplace_back();
    // C++ names have a space after each comma.
    if (goesOn) piece.replace(piece.size() - 1, 1, ", ");
    parts.back() += piece;
  }
  return parts;
}

}  // namespace zesim::sim

#include "sim/graph/ir/attributes.h"

#include <fmt/ranges.h>

#include "sim/core/text/error.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

template <typename Number>
Number parse(std::string_view name, std::string_view text) {
  if (const auto number = parseNumber<Number>(text)) return *number;
  fail(Problem::BadModel, "Attribute '{}' holds '{}', which is not {}.", name, text,
       std::is_integral_v<Number> ? "a whole number" : "a number");
}

}  // namespace

const std::string& Attributes::text(std::string_view name) const {
  const auto found = values_.find(name);
  require(found != values_.end(), Problem::BadModel, "Attribute '{}' is missing.", name);
  return found->second;
}

int64_t Attributes::integer(std::string_view name, std::optional<int64_t> fallback) const {
  return fallback && !has(name) ? *fallback : parse<int64_t>(name, text(name));
}

double Attributes::real(std::string_view name) const { return parse<double>(name, text(name)); }

bool Attributes::flag(std::string_view name, std::optional<bool> fallback) const {
  if (fallback && !has(name)) return *fallback;
  const std::string value = lowerCase(trim(text(name)));
  if (value == "true" || value == "1") return true;
  require(value == "false" || value == "0", Problem::BadModel,
          "Attribute '{}' holds '{}', not true or false.", name, text(name));
  return false;
}

Dims Attributes::integers(std::string_view name, const std::optional<Dims>& fallback) const {
  if (fallback && !has(name)) return *fallback;
  Dims values;
  for (const std::string& part : split(text(name), ',')) values.append(parse<int64_t>(name, part));
  return values;
}

std::string_view Attributes::choice(std::string_view name,
                                    std::initializer_list<std::string_view> allowed) const {
  if (!has(name)) return *allowed.begin();
  const auto* found = std::ranges::find(allowed, lowerCase(trim(text(name))));
  require(found != allowed.end(), Problem::BadModel, "Attribute '{}' holds '{}', which is none of: {}.", name,
          text(name), fmt::join(allowed.begin(), allowed.end(), ", "));
  return *found;
}

}  // namespace zesim::sim

#include "tools/scenario/field.h"

#include <regex>
#include <sstream>

#include "sim/core/settings/settings.h"

namespace zesim::scenario {

Field Field::parse(const std::filesystem::path& path) {
  std::error_code error;
  // Such as the folder in which a shadow has saved a difference.
  if (const auto inside = path / "scenario.toml"; is_regular_file(inside, error)) return parse(inside);
  if (!is_regular_file(path, error))
    throw Mistake(fmt::format("{}: {}.", path.string(), error ? error.message() : "This is not a file"));
  Field root;
  root.file_ = path;
  try {
    root.document_ = std::make_shared<toml::table>(toml::parse_file(path.string()));
  } catch (const toml::parse_error& problem) {
    const bool hasTwoDots = problem.description().ends_with("saw '.'");
    throw Mistake(fmt::format("{}:{}: {}{}", path.string(), problem.source().begin.line,
                              problem.description(),
                              hasTwoDots ? ". Write a release in quotes, such as \"1.32.1\"." : ""));
  }
  root.node_ = root.document_.get();
  return root;
}

Field Field::with(toml::table variables) const {
  Field field = *this;
  field.variables_ = std::make_shared<toml::table>(std::move(variables));
  return field;
}

Field Field::child(const toml::node& node, std::string_view key) const {
  static const std::regex variable(R"(\$[A-Za-z_][\w-]{0,99})");
  Field field = *this;
  field.node_ = &node;
  // A node that a sweep has copied has no line number, so it keeps that of its parent.
  if (node.source().begin) field.line_ = node.source().begin.line;
  if (!key.empty()) {
    field.key_ = key;
    field.keyPath_ = keyPath_.empty() ? field.key_ : fmt::format("{}.{}", keyPath_, key);
  }
  const auto* text = node.as_string();
  if (!variables_ || text == nullptr || !std::regex_match(text->get(), variable)) return field;
  field.require(!variables_->empty(), "{} needs a [[sweep]] that gives it values.", text->get());
  std::vector<std::string_view> names;
  for (const auto& [name, value] : *variables_) names.push_back(name.str());
  field.node_ = variables_->get(
      field.blame([&] { return sim::findName("variable in this sweep", text->get().substr(1), names); }));
  return field;
}

void Field::fail(const std::string& cause) const {
  throw Mistake(
      fmt::format("{}:{}: {}{}{}", file_.string(), line_, keyPath_, keyPath_.empty() ? "" : ": ", cause));
}

void Field::failAsNot(std::string_view wanted) const {
  std::ostringstream found;
  found << node_->type();
  fail(fmt::format("This must be {}, but its type is {}.", wanted, found.str()));
}

void Field::requirePlayable(const Shape& shape) const {
  constexpr int64_t kMostElements = int64_t{1} << 28;
  require(blame([&] { return elementsOf(shape); }) <= kMostElements,
          "This makes a tensor of the shape {}, and a scenario's have at most {} elements.", shape,
          kMostElements);
}

std::string Field::text() const {
  if (!node_->is_string()) failAsNot("text in quotes");
  return node_->as_string()->get();
}

std::string Field::word() const { return node_->is_integer() ? std::to_string(integer(INT64_MIN)) : text(); }

std::string_view Field::choice(std::string_view what, const std::vector<std::string_view>& names) const {
  return blame([&] { return sim::findName(what, text(), names); });
}

std::filesystem::path Field::path() const {
  std::filesystem::path named = file_.parent_path() / text();
  std::error_code ignored;
  require(is_regular_file(named, ignored), "There is no file {}.", named.string());
  return named;
}

bool Field::flag() const {
  if (!node_->is_boolean()) failAsNot("true or false");
  return node_->as_boolean()->get();
}

double Field::number() const {
  if (node_->is_integer()) return static_cast<double>(node_->as_integer()->get());
  if (!node_->is_floating_point()) failAsNot("a number");
  return node_->as_floating_point()->get();
}

int64_t Field::integer(int64_t least) const {
  if (!node_->is_integer()) failAsNot("a whole number");
  const int64_t value = node_->as_integer()->get();
  require(value >= least, "This must be at least {}, not {}.", least, value);
  return value;
}

Shape Field::integers(int64_t least) const {
  if (!node_->is_array()) failAsNot("an array of whole numbers");
  Shape values;
  for (const Field& item : items()) values.push_back(item.integer(least));
  return values;
}

Type Field::type() const {
  std::vector<std::string_view> names;
  std::ranges::transform(kTypes, std::back_inserter(names), [](Type each) { return nameOf(each); });
  return kTypes[std::ranges::find(names, choice("element type", names)) - names.begin()];
}

std::vector<Field> Field::items() const {
  if (!node_->is_array()) return {*this};
  std::vector<Field> fields;
  for (const toml::node& item : *node_->as_array()) fields.push_back(child(item, ""));
  return fields;
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> all;
  std::ranges::transform(items(), std::back_inserter(all), &Field::text);
  return all;
}

const toml::table& Field::table() const {
  if (!node_->is_table()) failAsNot("a table");
  return *node_->as_table();
}

std::vector<Field> Field::entries() const {
  std::vector<Field> fields;
  for (const auto& [key, value] : table()) fields.push_back(child(value, key.str()));
  std::ranges::stable_sort(fields, {}, &Field::line_);
  return fields;
}

void Field::allow(const std::vector<std::string_view>& keys) const {
  for (const Field& entry : entries()) {
    const std::string_view known = entry.blame([&] { return sim::findName("key", entry.key_, keys); });
    entry.require(known == entry.key_, "Write this key as {}.", known);
  }
}

std::optional<Field> Field::find(std::string_view key) const {
  const toml::node* node = table().get(key);
  return node == nullptr ? std::nullopt : std::optional(child(*node, key));
}

Field Field::at(std::string_view key) const {
  const auto field = find(key);
  require(field.has_value(), "The key '{}' is missing.", key);
  return *field;
}

}  // namespace zesim::scenario

#include "tools/scenario/sweep.h"

#include <sstream>

#include "sim/core/text/text.h"

namespace zesim::scenario {
namespace {

constexpr size_t kMostCases = 100'000;

toml::array readValues(const Field& field) {
  toml::array values;
  if (field.node().is_table()) {
    field.allow({"from", "to", "step"});
    const int64_t from = field.at("from").integer();
    const int64_t span = field.at("to").integer(from) - from;
    const int64_t step = field.find("step") ? field.at("step").integer(1) : 1;
    field.require(std::cmp_less(span / step, kMostCases), "A sweep has at most {} cases.", kMostCases);
    for (int64_t i = 0; i <= span / step; ++i) values.push_back(from + i * step);
  } else {
    for (const Field& item : field.items())
      item.node().visit([&](const auto& value) { values.push_back(value); });
  }
  field.require(!values.empty(), "With no values, no case would run.");
  return values;
}

bool mentions(const toml::node& node, const std::string& text) {
  if (const auto* array = node.as_array())
    return std::ranges::any_of(*array, [&](const auto& item) { return mentions(item, text); });
  if (const auto* table = node.as_table())
    return std::any_of(table->begin(), table->end(),
                       [&](const auto& entry) { return mentions(entry.second, text); });
  return node.is_string() && sim::equalIgnoringCase(node.as_string()->get(), text);
}

}  // namespace

Sweep::Sweep(Field root) : root_(std::move(root)) {
  const auto sweeps = root_.find("sweep");
  for (const Field& table : sweeps ? sweeps->items() : std::vector<Field>()) {
    Grid& grid = grids_.emplace_back();
    for (const Field& variable : table.entries()) {
      grid.size *= grid.variables.emplace_back(variable.key(), readValues(variable)).second.size();
      variable.require(size_ + grid.size <= kMostCases, "A sweep has at most {} cases.", kMostCases);
    }
    size_ += grid.size;
  }
  size_ = std::max<size_t>(size_, 1);
}

toml::table Sweep::valuesOf(size_t index) const {
  toml::table chosen;
  for (const Grid& grid : grids_) {
    if (index >= grid.size) {
      index -= grid.size;
      continue;
    }
    for (size_t i = grid.variables.size(); i-- > 0;) {
      const auto& [name, values] = grid.variables[i];
      values[index % values.size()].visit([&, key = name](const auto& value) { chosen.insert(key, value); });
      index /= values.size();
    }
    break;
  }
  return chosen;
}

void Sweep::requireAllUsed() const {
  for (const Field& table : root_.find("sweep") ? root_.at("sweep").items() : std::vector<Field>()) {
    for (const Field& variable : table.entries()) {
      variable.require(mentions(root_.node(), '$' + variable.key()),
                       R"(Nothing uses this variable. Write "${}" where it should go.)", variable.key());
    }
  }
}

std::string Sweep::labelOf(size_t index) const {
  toml::table values = valuesOf(index);
  if (values.empty()) return {};
  values.is_inline(true);
  std::ostringstream label;
  label << ' ' << values;
  return label.str();
}

}  // namespace zesim::scenario

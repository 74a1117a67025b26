#include "tools/scenario/scenario.h"

#include <fmt/ranges.h>

#include "sim/driver/calls/faults.h"

namespace zesim::scenario {
namespace {

BufferPlan readBuffer(const Field& table) {
  table.allow({"type", "shape", "values"});
  BufferPlan buffer{table.find("type") ? table.at("type").type() : f16, table.at("shape").integers(),
                    table.find("values")};
  table.at("shape").requirePlayable(buffer.shape);
  return buffer;
}

// A box of the buffer, with every `step`th element.
Layout readWindow(const Field& table, const Shape& whole) {
  const auto perAxis = [&](const char* key, int64_t least) {
    Shape values = table.find(key) ? table.at(key).integers(least) : Shape(whole.size(), least);
    table.find(key).value_or(table).require(values.size() == whole.size(),
                                            "The buffer's shape is {}, so this needs {} numbers.", whole,
                                            whole.size());
    return values;
  };
  const Shape origin = perAxis("origin", 0);
  const Shape step = perAxis("step", 1);
  Shape shape = perAxis("shape", 1);
  Layout layout = Layout::dense(whole);
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    const int64_t room = origin[axis] < whole[axis] ? (whole[axis] - origin[axis] - 1) / step[axis] + 1 : 0;
    if (!table.find("shape")) shape[axis] = std::max<int64_t>(room, 1);
    table.require(
        shape[axis] <= room,
        "The window does not fit on axis {}: from {}, a buffer of shape {} has room for {} elements, not {}.",
        axis, origin[axis], whole, room, shape[axis]);
    layout.offset += origin[axis] * layout.strides[axis];
    if (shape[axis] > 1) layout.strides[axis] *= step[axis];
  }
  layout.shape = shape;
  return layout;
}

Layout readStrides(const Field& table, const Shape& whole) {
  Layout layout{table.find("offset") ? table.at("offset").integer() : 0, table.at("shape").integers(1),
                table.at("strides").integers()};
  table.require(layout.shape.size() == layout.strides.size(), "The shape and the strides differ in length.");
  table.requirePlayable(layout.shape);
  __int128 last = layout.offset;
  for (size_t axis = 0; axis < layout.shape.size(); ++axis)
    last += __int128{layout.shape[axis] - 1} * layout.strides[axis];
  table.require(
      last < elementsOf(whole),
      "The view reaches element {} of a buffer of {}. Strides count elements, outermost axis first.", last,
      elementsOf(whole));
  return layout;
}

BindingPlan readBinding(const Field& table, const std::map<std::string, BufferPlan>& buffers) {
  table.allow({"buffer", "origin", "step", "offset", "strides", "shape", "transpose", "values"});
  if (const auto values = table.find("values")) {
    table.require(table.entries().size() == 1,
                  "With values it is dense. For a view, give the values to its buffer.");
    return {.field = table, .values = values};
  }
  table.at("buffer").require(!buffers.empty(), "There is no [buffers] table.");
  std::vector<std::string_view> names;
  names.reserve(buffers.size());
  for (const auto& [name, buffer] : buffers) names.push_back(name);
  const std::string name(table.at("buffer").choice("buffer", names));
  const bool hasStrides = table.find("strides") || table.find("offset");
  table.require(!hasStrides || (!table.find("origin") && !table.find("step")),
                "Give either origin and step, or offset and strides.");
  const Layout layout = (hasStrides ? readStrides : readWindow)(table, buffers.at(name).shape);
  return {table, name, table.find("transpose") ? layout.transposed(table.at("transpose")) : layout};
}

Expectation readExpectation(const Field& table, bool compileOnly) {
  table.allow({"result", "call", "log", "findings", "values", "tolerance", "paths"});
  Expectation expected;
  if (const auto results = table.find("result")) {
    expected.results.clear();
    for (const Field& item : results->items())
      expected.results.push_back(item.blame([&] { return sim::parseResult(item.text()); }));
    results->require(!expected.results.empty(), "There must be a result for at least one run.");
  }
  if (const auto call = table.find("call")) expected.call = call->text();
  if (const auto log = table.find("log")) expected.log = log->texts();
  if (const auto findings = table.find("findings")) {
    for (const Field& id : findings->items())
      expected.findings.push_back(id.blame([&] { return sim::parseRule(id.text()); }));
  }
  if (const auto tolerance = table.find("tolerance")) {
    expected.tolerance = tolerance->number();
    tolerance->require(*expected.tolerance >= 0 && std::isfinite(*expected.tolerance),
                       "This must be finite, and at least 0.");
  }
  if (const auto values = table.find("values")) expected.values = values->entries();
  for (const Field& path : table.find("paths") ? table.at("paths").entries() : std::vector<Field>()) {
    const std::vector<std::string_view> names = {nameOf(Path::Dense), nameOf(Path::Strided),
                                                 nameOf(Path::Staged)};
    expected.paths.emplace_back(
        path, static_cast<Path>(std::ranges::find(names, path.choice("path", names)) - names.begin()));
  }
  table.require((expected.values.empty() && expected.paths.empty()) ||
                    (!compileOnly && expected.results.back() == ZE_RESULT_SUCCESS),
                "Values and paths are checked only after a last run that succeeds.");
  return expected;
}

}  // namespace

sim::SettingTexts readMachine(const Field& root) {
  root.allow({"version", "title", "source", "device", "driver", "tiles", "faults", "memory", "compile_only",
              "sweep", "model", "c4", "buffers", "bind", "expect"});
  if (const auto version = root.find("version"))
    version->require(version->integer(1) == 1, "This zesim reads scenarios of version 1.");
  sim::SettingTexts machine;
  // One at a time, so that a value is blamed on its own line.
  const auto take = [&](const char* key, std::string& setting) {
    const auto field = root.find(key);
    if (!field) return;
    field->require(!field->node().is_floating_point() || &setting != &machine.driver,
                   R"(A release is text in quotes, with three parts, such as "1.30.0".)");
    setting = &setting == &machine.faults ? fmt::format("{}", fmt::join(field->texts(), ",")) : field->word();
    field->blame([&] { return sim::Fault::parseList(machine.faults), sim::Settings::parse(machine); });
  };
  take("device", machine.device);
  take("driver", machine.driver);
  take("tiles", machine.tiles);
  take("faults", machine.faults);
  take("memory", machine.memory);
  return machine;
}

Scenario Scenario::read(const Field& root) {
  Scenario scenario{readMachine(root)};
  for (const char* key : {"title", "source"}) {
    if (const auto note = root.find(key)) note->require(!note->texts().empty(), "This is empty.");
  }
  if (const auto c4 = root.find("c4")) {
    for (const char* key : {"model", "buffers", "bind", "compile_only"})
      c4->require(!root.find(key), "This cannot go with {}.", key);
    scenario.c4 = C4Mix::read(*c4);
    if (scenario.machine.device.empty()) scenario.machine.device = "gpu";
    if (const auto expected = root.find("expect")) {
      expected->allow({"result", "call", "log", "findings", "tolerance"});
      scenario.expected = readExpectation(*expected, false);
    }
    return scenario;
  }
  scenario.network = Network::read(root.at("model"));
  if (const auto flag = root.find("compile_only")) scenario.compileOnly = flag->flag();
  if (const auto buffers = root.find("buffers")) {
    for (const Field& buffer : buffers->entries()) scenario.buffers.emplace(buffer.key(), readBuffer(buffer));
  }
  if (const auto bindings = root.find("bind")) {
    bindings->require(!scenario.compileOnly, "With compile_only, nothing is bound.");
    for (const Field& binding : bindings->entries())
      scenario.bindings.push_back(readBinding(binding, scenario.buffers));
  }
  if (const auto expected = root.find("expect"))
    scenario.expected = readExpectation(*expected, scenario.compileOnly);
  root.at("model").require(
      scenario.network.reference || !scenario.expected.values.empty() || scenario.compileOnly ||
          scenario.expected.results.back() != ZE_RESULT_SUCCESS,
      "Nothing would check this model's results. Give expect.values, or set compile_only.");
  return scenario;
}

}  // namespace zesim::scenario

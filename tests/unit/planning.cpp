#include "tests/unit/planning.h"

#include <random>

#include "sim/graph/ir/xml_reader.h"
#include "sim/graph/plan/planner.h"

namespace zesim::test {

sim::Plan planOf(const Ir& ir, const std::string& config, const sim::Profile& profile) {
  const std::string xml = ir.xml();
  return makePlan(sim::readModel(std::as_bytes(std::span(xml)), std::as_bytes(std::span(ir.weights()))),
                  sim::CompileOptions::parse("--config " + config, profile));
}

std::vector<float> runOnFloats(sim::Plan plan, std::vector<std::vector<float>> inputs) {
  inputs.emplace_back(plan.arguments.back().type.shape.product());
  std::vector<sim::View> views;
  for (size_t i = 0; i < inputs.size(); ++i) {
    views.push_back(sim::View::dense(inputs[i].data(), sim::ElementType::F32, plan.arguments[i].type.shape));
  }
  sim::Program(std::move(plan)).run(views);
  return inputs.back();
}

std::vector<float> someFloats(int64_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 2049) / 1024 - 1;
  return values;
}

}  // namespace zesim::test

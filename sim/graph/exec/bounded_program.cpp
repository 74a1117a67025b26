#include "sim/graph/exec/bounded_program.h"

#include <mutex>

#include "sim/graph/compute/copy.h"
#include "sim/graph/plan/planner.h"
#include "sim/graph/plan/shapes/inference.h"

namespace zesim::sim {
namespace {

// A plan holds the weights once rounded and once packed, so a large model gets fewer.
size_t plansToKeep(const Model& model) {
  constexpr size_t kBytes = size_t{2} << 30U;
  return std::clamp<size_t>(kBytes / (2 * model.weights.size() + 1), 2, 64);
}

// Of bounded inputs, NonMaxSuppression gives only its valid rows.
void dropUnusedRows(std::vector<Constant>& results) {
  const std::vector<int64_t> indices = readIntegers(results[0].view);
  const int64_t rows = (std::ranges::find(indices, -1) - indices.begin()) / 3;
  for (Constant& result : results) {
    if (result.view.rank() == 2) result.view.shape[0] = rows;
  }
}

struct Known {
  Dims shape;  // the view's, unless its type is packed
  Constant memory;
};
using KnownTensors = std::map<Source, Known>;

void runDecider(LoneLayer layer, size_t position, const KnownTensors& ofStage, KnownTensors& known) {
  for (size_t i = 0; i < layer.inputs.size(); ++i) {
    const auto computed = ofStage.find(layer.node.inputs[i]);
    if (computed != ofStage.end()) layer.inputs[i].value = computed->second.memory;
    require(layer.inputs[i].value.has_value(), Problem::NotSimulated,
            "zesim cannot fold input {} of layer '{}'.", i, layer.node.name);
  }
  std::vector<Constant> results = atLayer(layer.node, [&] { return layer.compute(); });
  if (layer.node.type == "NonMaxSuppression") dropUnusedRows(results);
  for (size_t i = 0; i < results.size(); ++i)
    known[{position, i}] = {results[i].view.shape, storedCopy(results[i].view)};
}

}  // namespace

struct BoundedProgram::Planned {
  Program program;
  std::vector<LoneLayer> deciders;

  Planned(Plan plan, std::vector<LoneLayer> layers) : program(std::move(plan)), deciders(std::move(layers)) {}
};

BoundedProgram::BoundedProgram(const Plan& plan, CompileOptions options)
    : model_(plan.boundedModel),
      options_(std::move(options)),
      arguments_(plan.arguments),
      stages_(cutIntoStages(*model_, arguments_)),
      mostPlans_(plansToKeep(*model_)),
      recent_(stages_.size()) {
  // The device's one plan has been judged, at the bounds.
  options_.judge = {Judge::Kind::None};
  if (plan.delegatedLayers.empty()) return;
  // So that a missing OpenVINO shows when the graph is made, as it does for a static one.
  Shapes bounds;
  for (const Source& source : stages_[0].inputs) bounds.push_back(model_->port(source).type.shape);
  try {
    std::ignore = planFor(0, bounds);
  } catch (const Error& error) {
    // No run need have all the bounds at once.
    if (error.problem() != Problem::BadModel) throw;
  }
}

std::vector<Argument> BoundedProgram::argumentsOf(size_t number, const Model& shaped) const {
  const auto firstOutput = std::ranges::find(arguments_, false, &Argument::isInput);
  const auto between = [&](bool isInput, const Source& source) {
    const Node& node = shaped.nodes[source.node];
    const ElementType declared = shaped.port(source).type.element;
    require(!isPacked(declared), Problem::NotSimulated,
            "zesim does not keep the 4-bit results of layer '{}' past a shape that depends on the data.",
            node.name);
    const ElementType type = storageFor(declared);
    return Argument{
        .isInput = isInput, .name = node.name, .type = {type}, .modelType = type, .source = source};
  };
  std::vector<Argument> arguments;
  for (const Source& source : stages_[number].inputs) {
    const auto own = std::ranges::find(arguments_.begin(), firstOutput, source, &Argument::source);
    arguments.push_back(own != firstOutput ? *own : between(true, source));
  }
  if (number + 1 == stages_.size()) {
    arguments.insert(arguments.end(), firstOutput, arguments_.end());
  } else {
    for (const Source& source : stages_[number].outputs) arguments.push_back(between(false, source));
  }
  for (Argument& argument : arguments) argument.type.shape = shaped.port(argument.source).type.shape;
  return arguments;
}

std::shared_ptr<const BoundedProgram::Planned> BoundedProgram::planAnew(size_t number,
                                                                        const Shapes& shapes) const {
  const Stage& stage = stages_[number];
  Model shaped = *model_;
  ShapeInference inference(shaped, options_.delegates);
  std::vector<bool> isGiven(shaped.nodes.size());
  for (size_t i = 0; i < shapes.size(); ++i) {
    const auto [node, output] = stage.inputs[i];
    shaped.nodes[node].outputs[output].type.shape = shapes[i];
    isGiven[node] = true;
  }
  for (const size_t i : shaped.order) {
    shaped.nodes[i].isNeeded = stage.isNeeded[i];
    for (Port& port : shaped.nodes[i].outputs) port.isBounded = false;
    if (stage.isNeeded[i] && !isGiven[i]) atLayer(shaped.nodes[i], [&] { inference.infer(i); });
  }
  std::vector<LoneLayer> deciders;
  for (const size_t position : stage.deciders) {
    LoneLayer layer = inference.layerAt(position);
    deciders.push_back({*model_, std::move(layer.node), std::move(layer.inputs), layer.delegates});
  }
  return std::make_shared<Planned>(planBetween(argumentsOf(number, shaped), shaped, options_),
                                   std::move(deciders));
}

std::shared_ptr<const BoundedProgram::Planned> BoundedProgram::planFor(size_t stage,
                                                                       const Shapes& shapes) const {
  const std::scoped_lock lock(mutex_);
  auto& recent = recent_[stage];
  const auto known = std::ranges::find_if(recent, [&](const auto& entry) { return entry.first == shapes; });
  if (known != recent.end()) {
    recent.splice(recent.begin(), recent, known);
  } else {
    if (recent.size() == mostPlans_) recent.pop_back();
    recent.emplace_front(shapes, planAnew(stage, shapes));
  }
  return recent.front().second;
}

void BoundedProgram::run(std::span<const Dims> inputShapes, const ViewFinder& findView,
                         Observer* observer) const {
  KnownTensors known;
  for (size_t i = 0; i < inputShapes.size(); ++i)
    known[arguments_[i].source] = {inputShapes[i], {findView(i, inputShapes[i])}};
  for (size_t number = 0; number < stages_.size(); ++number) {
    const Stage& stage = stages_[number];
    Shapes shapes;
    std::vector<View> views;
    for (const Source& source : stage.inputs) {
      shapes.push_back(known.at(source).shape);
      views.push_back(known.at(source).memory.view);
    }
    const std::shared_ptr<const Planned> planned = planFor(number, shapes);
    KnownTensors made;
    for (size_t i = 0; i < stage.outputs.size(); ++i) {
      const auto& [element, shape] = planned->program.plan().arguments[stage.inputs.size() + i].type;
      views.push_back(
          number + 1 == stages_.size()
              ? findView(inputShapes.size() + i, shape)
              : (made[stage.outputs[i]] = {shape, Constant::allocate(element, shape)}).memory.view);
    }
    planned->program.run(views, observer);
    for (size_t i = 0; i < stage.deciders.size(); ++i) {
      runDecider(planned->deciders[i], stage.deciders[i], made, known);
      if (observer != nullptr) observer->layerFinished({.stages = {{planned->deciders[i].node}}});
    }
    // An input that only passed through stays as it was, unrounded.
    known.merge(made);
  }
}

}  // namespace zesim::sim

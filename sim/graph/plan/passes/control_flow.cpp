#include "sim/graph/plan/passes/control_flow.h"

#include <chrono>

#include "sim/core/settings/settings.h"
#include "sim/graph/compute/copy.h"
#include "sim/graph/ir/body.h"

namespace zesim::sim {
namespace {

void requireFit(bool condition) { require(condition, Problem::NotSimulated, "zesim cannot run its body."); }

int64_t partsIn(const Dims& shape, const Body::Parts& parts) { return shape[parts.axis] / parts.length; }

View partOf(const View& whole, const std::optional<Body::Parts>& parts, int64_t round) {
  if (!parts) return whole;
  const int64_t number = parts->areReversed ? partsIn(whole.shape, *parts) - 1 - round : round;
  return partAlong(whole, parts->axis, number * parts->length, parts->length);
}

// A body that has been checked against its layer, and can run.
class Subroutine {
 public:
  Subroutine(Body read, const Routine& layer, const FlowMaker& makeFlow) : body(std::move(read)) {
    const Model& model = body.model;
    requireFit(!model.awaitsShapes && model.states.empty() &&
               std::ranges::all_of(model.nodes, &std::string::empty, &Node::gap));
    for (const size_t i : model.parameters) addArgument(true, {i, 0});
    for (const size_t i : model.results) addArgument(false, model.nodes[i].inputs[0]);
    std::vector<bool> isFed(model.parameters.size());
    for (const Body::Link& link : body.inputs) {
      requireFit(link.outer < layer.inputs.size());
      checkLink(link, layer.inputs[link.outer], parameter(link.inner));
      isFed[link.inner] = true;
    }
    if (body.roundNumber) isFed[*body.roundNumber] = true;
    requireFit(std::ranges::count(isFed, false) == 0 && body.outputs.size() == layer.outputs.size());
    for (const Body::Link& link : body.outputs)
      checkLink(link, layer.outputs[link.outer], result(link.inner));
    for (const auto& [from, to] : body.backEdges) requireFit(result(from) == parameter(to));
    requireFit(!body.condition || result(*body.condition).shape.product() == 1);
    flow_ = makeFlow(model, arguments_);
  }

  [[nodiscard]] const TensorType& parameter(size_t i) const { return arguments_[i].type; }

  void prepare() const {
    for (const FlowStep& step : flow_.steps) step.op->prepare();
  }

  [[nodiscard]] std::vector<Constant> run(const std::vector<Constant>& parameters) const {
    std::vector<Constant> values(flow_.tensors.size());
    for (size_t i = 0; i < parameters.size(); ++i) values[flow_.arguments[i]] = parameters[i];
    const auto valuesOf = [&](std::span<const TensorId> ids) {
      std::vector<Constant> found;
      for (const TensorId id : ids) found.push_back(flow_.tensors[id].constant.value_or(values[id]));
      return found;
    };
    for (const FlowStep& step : flow_.steps) {
      const auto& [element, shape] = flow_.tensors[step.result].type;
      values[step.result] = evaluate(*step.op, valuesOf(step.operands), {storageFor(element), shape});
    }
    return valuesOf(std::span(flow_.arguments).subspan(parameters.size()));
  }

  const Body body;
  int64_t mostRounds = INT64_MAX;  // that the parts of its inputs and outputs allow

 private:
  [[nodiscard]] const TensorType& result(size_t i) const {
    return parameter(body.model.parameters.size() + i);
  }

  void addArgument(bool isInput, const Source& source) {
    const TensorType& type = body.model.port(source).type;
    requireFit(!isPacked(type.element));
    arguments_.push_back({.isInput = isInput, .type = type, .modelType = type.element, .source = source});
  }

  void checkLink(const Body::Link& link, TensorType outer, const TensorType& inner) {
    if (const auto& parts = link.parts) {
      requireFit(parts->axis >= 0 && parts->axis < std::ssize(outer.shape) &&
                 outer.shape[parts->axis] % parts->length == 0);
      mostRounds = std::min(mostRounds, partsIn(outer.shape, *parts));
      outer.shape[parts->axis] = parts->length;
    }
    requireFit(outer == inner);
  }

  std::vector<Argument> arguments_;
  Dataflow flow_;
};

class ControlFlow final : public Routine {
 public:
  ControlFlow(const Model& model, const Node& node, std::vector<TensorType> inputTypes,
              std::vector<TensorType> outputTypes, const FlowMaker& makeFlow)
      : Routine(std::move(inputTypes), std::move(outputTypes)), label_(node) {
    const size_t controls = node.type == "Loop" ? 2 : node.type == "If" ? 1 : 0;
    for (size_t i = 0; i < controls; ++i) requireFit(i < inputs.size() && inputs[i].shape.product() == 1);
    for (const char* prefix : node.type == "If" ? std::vector{"then_", "else_"} : std::vector{""})
      bodies_.emplace_back(Body::read(model, node, prefix), *this, makeFlow);
    requireFit(node.type != "TensorIterator" || bodies_[0].mostRounds != INT64_MAX);
  }

  void prepare() override { std::ranges::for_each(bodies_, &Subroutine::prepare); }

  void run(std::span<const View> from, std::span<const View> to) override {
    const auto control = [&](size_t i) { return readIntegers(from[i])[0]; };
    if (label_.type == "If") return repeat(bodies_[control(0) != 0 ? 0 : 1], 1, from, to);
    if (label_.type == "TensorIterator") return repeat(bodies_[0], INT64_MAX, from, to);
    repeat(bodies_[0], control(1) == 0 ? 0 : control(0) < 0 ? INT64_MAX : control(0), from, to);
  }

 private:
  void repeat(const Subroutine& routine, int64_t rounds, std::span<const View> from,
              std::span<const View> to) const {
    const Body& body = routine.body;
    std::vector<Constant> parameters(body.model.parameters.size());
    for (const Body::Link& link : body.inputs) {
      if (!link.parts) parameters[link.inner] = storedCopy(from[link.outer]);
    }
    // With no round at all, what is carried between rounds keeps its first value.
    std::vector<Constant> results(body.model.results.size());
    for (const auto& [result, parameter] : body.backEdges) results[result] = parameters[parameter];
    for (const View& output : to) fill(output, 0);
    const auto deadline = std::chrono::steady_clock::now() + delegateTimeLimit();
    for (int64_t round = 0; round < std::min(rounds, routine.mostRounds); ++round) {
      require(std::chrono::steady_clock::now() < deadline, Problem::NotSimulated,
              "Layer '{}' ({}) had not ended after {} s. If it is only slow, raise --delegate-timeout.",
              label_.name, opName(label_), delegateTimeLimit().count());
      feed(routine, from, round, parameters);
      results = routine.run(parameters);
      for (const Body::Link& link : body.outputs) {
        if (link.parts) copy(results[link.inner].view, partOf(to[link.outer], link.parts, round));
      }
      for (const auto& [result, parameter] : body.backEdges) parameters[parameter] = results[result];
      if (body.condition && readIntegers(results[*body.condition].view)[0] == 0) break;
    }
    for (const Body::Link& link : body.outputs) {
      if (!link.parts && results[link.inner].view.data != nullptr)
        copy(results[link.inner].view, to[link.outer]);
    }
  }

  // What is new in each round.
  static void feed(const Subroutine& routine, std::span<const View> from, int64_t round,
                   std::vector<Constant>& parameters) {
    for (const Body::Link& link : routine.body.inputs) {
      if (link.parts) parameters[link.inner] = storedCopy(partOf(from[link.outer], link.parts, round));
    }
    if (const std::optional<size_t> i = routine.body.roundNumber) {
      parameters[*i] =
          Constant::allocate(storageFor(routine.parameter(*i).element), routine.parameter(*i).shape);
      fill(parameters[*i].view, static_cast<double>(round));
    }
  }

  LayerLabel label_;
  std::deque<Subroutine> bodies_;
};

}  // namespace

std::unique_ptr<Routine> makeControlFlow(const Model& model, const Node& node,
                                         const std::vector<TensorType>& inputs,
                                         const FlowMaker& makeFlow) try {
  if (node.type != "If" && node.type != "Loop" && node.type != "TensorIterator") return nullptr;
  std::vector<TensorType> outputs;
  std::ranges::transform(node.outputs, std::back_inserter(outputs), &Port::type);
  return std::make_unique<ControlFlow>(model, node, inputs, std::move(outputs), makeFlow);
} catch (const Error&) {
  return nullptr;
}

}  // namespace zesim::sim

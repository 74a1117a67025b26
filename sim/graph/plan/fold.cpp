#include "sim/graph/plan/fold.h"

#include <map>

#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

// A few bytes of IR can describe constants of any size. Past this allowance, which grows with the
// weights, they are left to run time, where memory is counted before it is touched.
constexpr int64_t kBaseAllowance = int64_t{256} << 20;
constexpr int64_t kAllowancePerWeightByte = 16;

bool isOp(const Node& node) {
  return node.type != "Parameter" && node.type != "Result" && node.type != "Const";
}

void requireKnownOps(const Model& model) {
  std::map<std::string, std::vector<const Node*>> missing;
  for (const Node& node : model.nodes) {
    if (isOp(node) && findOpFactory(node) == nullptr) missing[opName(node)].push_back(&node);
  }
  std::vector<std::string> names;
  for (const auto& [op, nodes] : missing) {
    const std::string others = nodes.size() > 1 ? fmt::format(" and {} more", nodes.size() - 1) : "";
    names.push_back(fmt::format("{} (layer '{}'{})", op, nodes[0]->name, others));
  }
  require(names.empty(), Problem::NotSimulated, "zesim does not compute {}.", fmt::join(names, ", "));
}

class Folder {
 public:
  explicit Folder(const Model& model) : model_(model), firstTensors_(model.nodes.size()) {}

  Dataflow fold(const std::vector<Argument>& arguments) {
    for (const Node& node : model_.nodes) allowance_ += kAllowancePerWeightByte * std::ssize(node.data);
    for (const size_t position : model_.order) {
      const Node& node = model_.nodes[position];
      firstTensors_[position] = flow_.tensors.size();
      for (const Port& port : node.outputs) flow_.tensors.push_back({port.type});
      if (node.type == "Const") {
        const TensorType& type = node.outputs[0].type;
        flow_.tensors.back().constant = {
            View::dense(const_cast<std::byte*>(node.data.data()), type.element, type.shape)};
      }
      if (isOp(node)) atLayer(node, [&] { addOps(node, firstTensors_[position]); });
    }
    for (const Argument& argument : arguments) flow_.arguments.push_back(tensorAt(argument.source));
    prune();
    return std::move(flow_);
  }

 private:
  [[nodiscard]] TensorId tensorAt(const Source& source) const {
    return firstTensors_[source.node] + source.output;
  }

  void addOps(const Node& node, TensorId firstResult) {
    expect(!node.outputs.empty(), "It has no output.");
    std::vector<Site::Input> inputs;
    for (const Source& source : node.inputs) {
      const auto& [type, constant] = flow_.tensors[tensorAt(source)];
      inputs.push_back({type, constant ? std::optional(constant->view) : std::nullopt});
    }
    for (size_t output = 0; output < node.outputs.size(); ++output) {
      Step step{&node, findOpFactory(node)(Site(node, output, inputs)), {}, firstResult + output};
      for (const size_t input : step.op->traits().operands)
        step.operands.push_back(tensorAt(node.inputs[input]));
      Tensor& result = flow_.tensors[step.result];
      result.constant = evaluate(step, result.type);
      if (!result.constant) flow_.steps.push_back(std::move(step));
    }
  }

  std::optional<Constant> evaluate(const Step& step, const TensorType& type) {
    std::vector<Constant> operands;
    for (const TensorId id : step.operands) {
      const std::optional<Constant>& constant = flow_.tensors[id].constant;
      if (!constant) return std::nullopt;
      operands.push_back(*constant);
    }
    const Op::Kind kind = step.op->traits().kind;
    if (kind == Op::Kind::Keeps || kind == Op::Kind::Reshapes) {
      return Constant{View::dense(operands[0].view.data, operands[0].view.type, type.shape),
                      operands[0].owner};
    }
    if (type.bytes() > allowance_) return std::nullopt;
    allowance_ -= type.bytes();
    // In the declared type, and not rounded further: the compiler folds before it lowers to fp16.
    Constant result = Constant::allocate(type.element, type.shape);
    if (result.view.elements() == 0) return result;
    const Box whole = Box::whole(type.shape);
    std::vector<Window> windows;
    for (size_t i = 0; i < operands.size(); ++i) {
      const Box box = step.op->window(i, whole);
      windows.push_back({operands[i].view.crop(box), box.origin});
    }
    step.op->compute(windows, {result.view, whole.origin});
    return result;
  }

  void prune() {
    std::vector<bool> needed(flow_.tensors.size());
    for (const TensorId id : flow_.arguments) needed[id] = true;
    std::for_each(flow_.steps.rbegin(), flow_.steps.rend(), [&](const Step& step) {
      if (!needed[step.result]) return;
      for (const TensorId id : step.operands) needed[id] = true;
    });
    std::erase_if(flow_.steps, [&](const Step& step) { return !needed[step.result]; });
    for (TensorId id = 0; id < needed.size(); ++id) {
      if (!needed[id]) flow_.tensors[id].constant.reset();
    }
  }

  const Model& model_;
  std::vector<TensorId> firstTensors_;
  int64_t allowance_ = kBaseAllowance;
  Dataflow flow_;
};

}  // namespace

Dataflow foldConstants(const Model& model, const std::vector<Argument>& arguments) {
  requireKnownOps(model);
  return Folder(model).fold(arguments);
}

}  // namespace zesim::sim

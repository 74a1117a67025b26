#include "sim/graph/delegate/bundle.h"

#include "sim/graph/compute/copy.h"
#include "sim/graph/delegate/openvino.h"

namespace zesim::sim {
namespace {

constexpr std::string_view kDelegated = "it is delegated to OpenVINO's CPU plugin";

std::vector<Dims> shapesOf(const std::vector<TensorType>& types) {
  std::vector<Dims> shapes;
  std::ranges::transform(types, std::back_inserter(shapes), &TensorType::shape);
  return shapes;
}

class RunExcerpt final : public WholeOp {
 public:
  RunExcerpt(Excerpt excerpt, std::vector<int64_t> offsets, std::string title)
      : WholeOp({.notModelled = kDelegated}, shapesOf(excerpt.inputs), 1),
        excerpt_(std::move(excerpt)),
        offsets_(std::move(offsets)),
        title_(std::move(title)) {}

  void prepare() const override try {
    model_ = std::make_unique<CpuModel>(excerpt_);
  } catch (const Error& error) {
    fail(error.problem(), "zesim leaves {} to OpenVINO's CPU plugin. {}", title_, error.what());
  }

  void compute(std::span<const Window> operands, const Window& result) const override {
    std::vector<View> inputs;
    std::ranges::transform(operands, std::back_inserter(inputs), &Window::view);
    std::vector<View> outputs;
    outputs.reserve(excerpt_.outputs.size());
    for (const auto& [element, shape] : excerpt_.outputs)
      outputs.push_back(View::dense(result.view.data + offsets_[outputs.size()], element, shape));
    model_->run(inputs, outputs);
  }

 private:
  Excerpt excerpt_;
  std::vector<int64_t> offsets_;
  std::string title_;
  mutable std::unique_ptr<CpuModel> model_;
};

class TakeOutput final : public WholeOp {
 public:
  TakeOutput(const TensorType& type, int64_t offset, const Dims& block)
      : WholeOp({.notModelled = kDelegated}, {block}, type.rank()), type_(type), offset_(offset) {}

  void compute(std::span<const Window> operands, const Window& result) const override {
    copy(View::dense(operands[0].view.data + offset_, type_.element, type_.shape), result.view);
  }

 private:
  TensorType type_;
  int64_t offset_;
};

}  // namespace

Bundle Bundle::of(Excerpt excerpt, std::string title) {
  constexpr int64_t kAlignment = 64;
  std::vector<int64_t> offsets = {0};
  for (const TensorType& type : excerpt.outputs)
    offsets.push_back(offsets.back() + roundUp(type.bytes(), kAlignment));
  Bundle bundle{{ElementType::U8, {offsets.back()}}};
  for (size_t i = 0; i < excerpt.outputs.size(); ++i)
    bundle.outputs.push_back(
        std::make_unique<TakeOutput>(excerpt.outputs[i], offsets[i], bundle.block.shape));
  bundle.run = std::make_unique<RunExcerpt>(std::move(excerpt), std::move(offsets), std::move(title));
  return bundle;
}

}  // namespace zesim::sim

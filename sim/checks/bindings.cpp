// What Intel's driver overlooks in the views that a graph's arguments are bound to.
#include "sim/checks/checks.h"
#include "sim/core/findings/findings.h"
#include "sim/core/tensor/overlap.h"

namespace zesim::sim {
namespace {

Dims innermostFirst(const Dims& dims) { return dims.reversed(); }

class BoundArgument {
 public:
  BoundArgument(const Command& command, size_t index, std::string_view call)
      : argument_(argumentOf(command, index)),
        given_(command.as<RunGraph>()->given[index]),
        access_(command.accesses[index]),
        view_(access_.view),
        call_(call) {}

  // Returns false if running would touch memory outside the allocation.
  [[nodiscard]] bool check() const {
    if (given_.areOfNibbles && argument_.acceptsStrides) {
      report(Rule::NotSimulated, "{}: {} has strides, which zesim does not take for 4-bit elements. {}",
             call_, argument_.description, kJobNotRun);
      return false;
    }
    if (offset() % sizeOf(view_.type) != 0) {
      report(
          Rule::MisalignedAddress,
          "{}: {} starts at byte {} of its allocation, which is no multiple of its element size, {}. Was an "
          "offset in elements added as bytes?",
          call_, argument_.description, offset(), sizeOf(view_.type));
    }
    if (given_.strides.empty() || View{.shape = argument_.shape, .strides = given_.strides}.isDense())
      return true;
    if (!argument_.acceptsStrides) {
      report(Rule::StridesIgnored,
             "{}: {} got the strides {}, but is accessed as dense. Name it in NPU_ENABLE_STRIDES_FOR when "
             "compiling.",
             call_, argument_.description, innermostFirst(given_.strides));
      return true;
    }
    // Its strides are held against the shape of each run.
    if (argument_.bounds) return true;
    checkSteps();
    return checkReach();
  }

  // Both arguments must have passed check().
  void warnIfPartlyOver(const BoundArgument& input) const {
    if (coincide(view_, input.view_) || !shareBytes(view_, input.view_)) return;
    report(Rule::OutputOverlapsInput,
           "{}: {}, from byte {}, partly overlaps {}, from byte {}. Bind them apart, or to exactly the same "
           "view.",
           call_, argument_.description, offset(), input.argument_.description, input.offset());
  }

 private:
  [[nodiscard]] size_t offset() const { return access_.allocation->offsetOf(view_.data); }

  void checkSteps() const {
    const Dims& meant = given_.strides;
    if (given_.areStale) {
      report(Rule::StaleStrides,
             "{}: {} was bound again without strides, but driver 1.30.0 keeps its earlier {}. Pass the dense "
             "{}.",
             call_, argument_.description, innermostFirst(meant), innermostFirst(denseStrides(view_.shape)));
    }
    for (size_t axis = 0; axis < meant.size(); ++axis) {
      if (view_.shape[axis] <= 1 || meant[axis] == view_.strides[axis]) continue;
      report(Rule::StrideWraps,
             "{}: {} has a stride of {} elements, or {} bytes, which the driver cuts to 32 bits: {} bytes. "
             "Strides cannot be negative.",
             call_, argument_.description, meant[axis], meant[axis] * sizeOf(view_.type),
             view_.strides[axis] * sizeOf(view_.type));
    }
  }

  // Judged before any wrap, which can only shorten a step.
  [[nodiscard]] bool checkReach() const {
    const Dims& meant = given_.strides;
    if (!access_.fitsWith(meant)) {
      report(Rule::ViewOutsideAllocation,
             "{}: {} with strides {} starts at byte {} and reaches byte {} of a {}-byte allocation.{} {}",
             call_, argument_.description, innermostFirst(meant), offset(), access_.endWith(meant),
             access_.allocation->size, guessMistake(), kJobNotRun);
      return false;
    }
    if (!argument_.isInput && overlapsItself(view_)) {
      report(Rule::OutputOverlapsItself,
             "{}: {} with strides {} has elements at the same address. A stride of 0 does not mean dense, "
             "which is {}.",
             call_, argument_.description, innermostFirst(meant), innermostFirst(denseStrides(view_.shape)));
    }
    return true;
  }

  [[nodiscard]] std::string guessMistake() const {
    const Dims& meant = given_.strides;
    const int64_t size = sizeOf(view_.type);
    Dims inElements = meant;
    for (int64_t& stride : inElements) stride /= size;
    const bool couldBeBytes =
        size > 1 && std::ranges::all_of(meant, [&](int64_t stride) { return stride % size == 0; });
    const auto suggestion = [](std::string_view mistake, const Dims& strides) {
      return fmt::format(" {}: {} would fit.", mistake, innermostFirst(strides));
    };
    if (couldBeBytes && access_.fitsWith(inElements))
      return suggestion("Strides count elements, not bytes", inElements);
    if (access_.fitsWith(innermostFirst(meant)))
      return suggestion("The innermost stride comes first", innermostFirst(meant));
    if (couldBeBytes && access_.fitsWith(innermostFirst(inElements)))
      return suggestion("Strides count elements, not bytes, and the innermost comes first",
                        innermostFirst(inElements));
    return {};
  }

  const GraphSignature::Argument& argument_;
  const RunGraph::GivenStrides& given_;
  const Access& access_;
  const View& view_;
  std::string_view call_;
};

class BindingCheck final : public Check {
 public:
  bool admit(const Command& command, std::string_view call) override {
    if (command.as<RunGraph>() == nullptr) return true;
    const std::vector<Access>& accesses = command.accesses;
    // Every argument is checked, so that one run shows all the mistakes.
    bool allFit = true;
    for (size_t i = 0; i < accesses.size(); ++i) allFit &= BoundArgument(command, i, call).check();
    for (size_t output = 0; allFit && output < accesses.size(); ++output) {
      for (size_t input = 0; accesses[output].mode == Mode::Write && accesses[input].mode == Mode::Read;
           ++input) {
        if (accesses[input].allocation == accesses[output].allocation)
          BoundArgument(command, output, call).warnIfPartlyOver({command, input, call});
      }
    }
    return allFit;
  }
};

}  // namespace

std::unique_ptr<Check> makeBindingCheck() { return std::make_unique<BindingCheck>(); }

}  // namespace zesim::sim

#include "sim/npu/binding.h"

#include "sim/core/findings/findings.h"
#include "sim/core/tensor/overlap.h"
#include "sim/driver/command.h"
#include "sim/driver/driver.h"

namespace zesim::sim {
namespace {

Dims reversed(Dims dims) {
  std::ranges::reverse(dims);
  return dims;
}

// Slots beyond the rank have no effect (rule S5). Axes beyond the slots are assumed to follow on densely.
Dims outermostFirst(const UserStrides& user, const Dims& shape) {
  Dims strides = shape;
  for (size_t slot = 0, axis = shape.size(); axis-- > 0; ++slot) {
    strides[axis] =
        slot < user.size() ? user[slot] : std::min<int64_t>(strides[axis + 1] * shape[axis + 1], UINT32_MAX);
  }
  return strides;
}

}  // namespace

void Binding::dropStrides() {
  if (!profile().has(Feature::FirstStrides)) strides.reset();
  stridesAreStale = strides.has_value();
}

BoundArgument::BoundArgument(const Argument& argument, size_t index, const Binding& binding,
                             const Context& context, ze_result_t refusal)
    : argument_(&argument),
      index_(index),
      allocation_(context.find(binding.address)),
      stale_(binding.stridesAreStale),
      view_(View::dense(const_cast<void*>(binding.address), argument.type.stored().element,
                        argument.type.stored().shape)) {
  if (binding.address == nullptr) refuse(refusal, "{} has no address.", describe());
  if (!allocation_)
    refuse(refusal, "{} is not in memory that this context allocated or imported.", describe());
  if (!fitsWith(view_.strides)) {
    refuse(refusal, "{} needs {} bytes even when dense, but its allocation has only {} from its address on.",
           describe(), argument.type.bytes(), allocation_->bytesFrom(binding.address));
  }
  if (isPacked(argument.type.element)) {
    const Dims& shape = argument.type.shape;
    stridesNibbles_ = binding.strides &&
                      !View{.shape = shape, .strides = outermostFirst(*binding.strides, shape)}.isDense();
    meant_ = view_.strides;
    return;
  }
  meant_ = binding.strides ? outermostFirst(*binding.strides, view_.shape) : view_.strides;
  if (!binding.strides || !argument.acceptsStrides) return;
  // Rule S9: the step in bytes has 32 bits.
  const int64_t size = sizeOf(view_.type);
  for (size_t axis = 0; axis < meant_.size(); ++axis)
    view_.strides[axis] = static_cast<uint32_t>(meant_[axis] * size) / size;
}

std::string BoundArgument::describe() const {
  return fmt::format("{} (argument {}, {})", toString(*argument_), index_, toString(argument_->type));
}

__int128 BoundArgument::endWith(const Dims& strides) const {
  __int128 elements = view_.elements() == 0 ? 0 : 1;
  for (size_t axis = 0; elements > 0 && axis < strides.size(); ++axis)
    elements += __int128{view_.shape[axis] - 1} * strides[axis];
  return allocation_->offsetOf(view_.data) + elements * sizeOf(view_.type);
}

std::string BoundArgument::guessMistake() const {
  const int64_t size = sizeOf(view_.type);
  Dims inElements = meant_;
  for (int64_t& stride : inElements) stride /= size;
  const bool couldBeBytes =
      size > 1 && std::ranges::all_of(meant_, [&](int64_t stride) { return stride % size == 0; });
  const auto suggestion = [](std::string_view mistake, const Dims& strides) {
    return fmt::format(" {}: {} would fit.", mistake, reversed(strides));
  };
  if (couldBeBytes && fitsWith(inElements))
    return suggestion("Strides count elements, not bytes", inElements);
  if (fitsWith(reversed(meant_))) return suggestion("The innermost stride comes first", reversed(meant_));
  if (couldBeBytes && fitsWith(reversed(inElements))) {
    return suggestion("Strides count elements, not bytes, and the innermost comes first",
                      reversed(inElements));
  }
  return {};
}

void BoundArgument::checkStrides() const {
  if (View{.shape = view_.shape, .strides = meant_}.isDense()) return;
  if (!argument_->acceptsStrides) {
    return report(Rule::StridesIgnored,
                  "{}: {} got the strides {}, but is accessed as dense. Name it in NPU_ENABLE_STRIDES_FOR "
                  "when compiling.",
                  currentCall, describe(), reversed(meant_));
  }
  if (stale_) {
    report(
        Rule::StaleStrides,
        "{}: {} was bound again without strides, but driver 1.30.0 keeps its earlier {}. Pass the dense {}.",
        currentCall, describe(), reversed(meant_), reversed(denseStrides(view_.shape)));
  }
  for (size_t axis = 0; axis < meant_.size(); ++axis) {
    if (view_.shape[axis] > 1 && meant_[axis] != view_.strides[axis]) {
      report(Rule::StrideWraps,
             "{}: {} has a stride of {} elements, or {} bytes, which the driver cuts to 32 bits: {} bytes. "
             "Strides cannot be negative.",
             currentCall, describe(), meant_[axis], meant_[axis] * sizeOf(view_.type),
             view_.strides[axis] * sizeOf(view_.type));
    }
  }
}

bool BoundArgument::check() const {
  if (stridesNibbles_) {
    report(Rule::NotSimulated, "{}: {} has strides, which zesim does not take for 4-bit elements. {}",
           currentCall, describe(), kJobNotRun);
    return false;
  }
  checkStrides();
  const size_t offset = allocation_->offsetOf(view_.data);
  if (offset % sizeOf(view_.type) != 0) {
    report(Rule::MisalignedAddress,
           "{}: {} starts at byte {} of its allocation, which is no multiple of its element size, {}. Was an "
           "offset in elements added as bytes?",
           currentCall, describe(), offset, sizeOf(view_.type));
  }
  if (!argument_->acceptsStrides) return true;
  // Judged before any wrap, which can only shorten a step.
  if (!fitsWith(meant_)) {
    report(Rule::ViewOutsideAllocation,
           "{}: {} with strides {} starts at byte {} and reaches byte {} of a {}-byte allocation.{} {}",
           currentCall, describe(), reversed(meant_), offset, endWith(meant_), allocation_->size,
           guessMistake(), kJobNotRun);
    return false;
  }
  if (!isInput() && overlapsItself(view_)) {
    report(Rule::OutputOverlapsItself,
           "{}: {} with strides {} has elements at the same address. A stride of 0 does not mean dense, "
           "which is {}.",
           currentCall, describe(), reversed(meant_), reversed(denseStrides(view_.shape)));
  }
  return true;
}

void BoundArgument::warnIfPartlyOver(const BoundArgument& input) const {
  if (allocation_ != input.allocation_ || coincide(view_, input.view_) || !shareBytes(view_, input.view_))
    return;
  report(
      Rule::OutputOverlapsInput,
      "{}: {}, from byte {}, partly overlaps {}, from byte {}. Bind them apart, or to exactly the same view.",
      currentCall, describe(), allocation_->offsetOf(view_.data), input.describe(),
      allocation_->offsetOf(input.view_.data));
}

}  // namespace zesim::sim

#include "sim/npu/graphs/binding.h"

#include "sim/core/tensor/overlap.h"
#include "sim/driver/objects/driver.h"

namespace zesim::sim {
namespace {

// Slots beyond the rank have no effect (rule S5). Axes beyond the slots are assumed to follow on densely.
Dims outermostFirst(const UserStrides& user, const Dims& shape) {
  Dims strides = shape;
  for (size_t slot = 0, axis = shape.size(); axis-- > 0; ++slot) {
    strides[axis] =
        slot < user.size() ? user[slot] : std::min<int64_t>(strides[axis + 1] * shape[axis + 1], UINT32_MAX);
  }
  return strides;
}

Access findArgument(const GraphSignature::Argument& argument, const Binding& binding, const Context& context,
                    ze_result_t refusal) {
  const void* address = binding.address;
  if (address == nullptr) refuse(refusal, "{} has no address.", argument.description);
  Access access{context.find(address),
                View::dense(const_cast<void*>(address), argument.storedElement, argument.storedShape),
                argument.isInput ? Mode::Read : Mode::Write, argument.role};
  if (!access.allocation) {
    refuseIfFreed(address, 1, refusal, argument.description);
    refuse(refusal, "{} is not in memory that this context allocated or imported.", argument.description);
  }
  // A real driver may be one that judges strides better. If it takes them, the checks have to see them.
  if (mirroring != nullptr && binding.strides) return access;
  const size_t bytes = access.view.elements() * sizeOf(access.view.type);
  refuseUnless(bytes <= access.allocation->bytesFrom(address), refusal,
               "{} needs {} bytes even when dense, but its allocation has only {} from its address on.",
               argument.description, bytes, access.allocation->bytesFrom(address));
  return access;
}

// Gives the view the steps that the device would take.
RunGraph::GivenStrides applyStrides(const GraphSignature::Argument& argument, const Binding& binding,
                                    View& view) {
  if (!binding.strides) return {};
  const Dims given = outermostFirst(*binding.strides, argument.shape);
  if (isPacked(argument.element)) {
    if (View{.shape = argument.shape, .strides = given}.isDense()) return {};
    return {.strides = given, .areOfNibbles = true};
  }
  // The step in bytes has 32 bits (rule S9).
  const int64_t size = sizeOf(view.type);
  for (size_t axis = 0; argument.acceptsStrides && axis < given.size(); ++axis)
    view.strides[axis] = static_cast<uint32_t>(given[axis] * size) / size;
  return {given, binding.stridesAreStale};
}

// Strides need only suit the shapes that come, and may not suit the upper bound.
void confineToAllocation(Access& access) {
  if (access.fits() && !overlapsItself(access.view)) return;
  const auto end =
      static_cast<size_t>(std::min<__int128>(access.endWith(access.view.strides), access.allocation->size));
  const auto bytes = static_cast<int64_t>(end - access.allocation->offsetOf(access.view.data));
  access.view = View::dense(access.view.data, access.view.type, {bytes / sizeOf(access.view.type)});
}

}  // namespace

void Binding::dropStrides() {
  if (!profile().has(Feature::FirstStrides)) strides.reset();
  stridesAreStale = strides.has_value();
}

SharedCommand bindGraph(const std::shared_ptr<const GraphSignature>& signature,
                        std::shared_ptr<const GraphPayload> payload, const std::vector<Binding>& bindings,
                        const Context& context, ze_result_t refusal) {
  auto command =
      std::make_shared<Command>(Command{RunGraph{signature, {}, std::move(payload)}, {}, signature->title});
  auto& given = std::get<RunGraph>(command->operation).given;
  given.reserve(bindings.size());
  command->accesses.reserve(bindings.size());
  for (size_t i = 0; i < bindings.size(); ++i) {
    const GraphSignature::Argument& argument = signature->arguments[i];
    Access& access = command->accesses.emplace_back(findArgument(argument, bindings[i], context, refusal));
    given.push_back(applyStrides(argument, bindings[i], access.view));
    if (argument.bounds && !access.view.isDense()) confineToAllocation(access);
  }
  return command;
}

}  // namespace zesim::sim

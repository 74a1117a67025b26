#include "sim/gpu/kernels/kernel.h"

#include <fmt/ranges.h>

#include <bit>

#include "sim/core/findings/findings.h"
#include "sim/core/text/kernel_names.h"
#include "sim/core/text/text.h"
#include "sim/driver/objects/driver.h"
#include "sim/driver/objects/transfers.h"
#include "sim/gpu/kernels/kernel_simulator.h"
#include "sim/gpu/kernels/module_input.h"
#include "sim/gpu/kernels/product.h"
#include "sim/gpu/memory/declared_views.h"
#include "sim/gpu/memory/memory_finder.h"

namespace zesim::sim {
namespace {

using Kind = jit::Parameter::Kind;

void addEmbeddedPointers(jit::Launch& launch, const Context& context) {
  const std::vector<jit::Parameter>& parameters = launch.description().parameters;
  for (const jit::Parameter& part : std::span(parameters).subspan(launch.arguments.size())) {
    const auto bytes = std::span(launch.arguments[part.holder].value)
                           .subspan(part.offset - parameters[part.holder].offset, part.bytes);
    jit::Argument pointer{{bytes.begin(), bytes.end()}};
    if (const auto allocation = context.find(std::bit_cast<void*>(pointer.address()))) {
      pointer.allocation = extentOf(*allocation);
      bindDeclaredView(pointer, allocation);
    }
    launch.arguments.push_back(std::move(pointer));
  }
}

// What the device reads when it starts an indirect launch.
template <typename Count>
Access findCount(const Context& context, const Count* count, std::string_view role) {
  Side side = findSide(context, fmt::format("The {}", role), bytesAt(count, sizeof *count),
                       ZE_RESULT_ERROR_INVALID_ARGUMENT);
  refuseUnless(side.allocation->bytesFrom(count) >= sizeof *count, ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "The {} runs past the end of its allocation.", role);
  return {std::move(side.allocation), side.bytes, Mode::Read, role};
}

}  // namespace

std::shared_ptr<const std::string> makeKernelTitle(std::string_view name) {
  return std::make_shared<std::string>(fmt::format("kernel '{}'", readableKernelName(name)));
}

Kernel::Kernel(const Module& module, std::string_view name, bool forcesResidency)
    : next_{module.program()},
      forcesResidency_(forcesResidency),
      reach_(product().largestAllocation == 0 || module.wasBuiltWith(kLargeBuffers) ? UINT64_MAX
                                                                                    : uint64_t{1} << 32U),
      title_(makeKernelTitle(name)) {
  const auto& kernels = next_.program->module().kernels;
  number_ = std::ranges::find(kernels, name, &jit::KernelOutline::name) - kernels.begin();
  if (number_ == kernels.size()) {
    std::vector<std::string_view> names;
    std::ranges::transform(kernels, std::back_inserter(names), &jit::KernelOutline::name);
    refuse(ZE_RESULT_ERROR_INVALID_KERNEL_NAME, "The module has no kernel '{}'.{}", name,
           names.empty() ? "" : fmt::format(" Did you mean {}?", nearestName(name, names)));
  }
  const std::string lack = findLack(outline());
  refuseUnless(lack.empty(), ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "Kernel '{}': {}", name, lack);
  std::ranges::transform(outline().requiredGroupSize, next_.groupSize.begin(),
                         [](uint32_t size) { return std::max(size, 1U); });
  setGroupSize(jit::Triple(next_.groupSize));
  next_.arguments.resize(outline().parameters.size());
  isSet_.resize(next_.arguments.size());
  auto roles = std::make_shared<std::vector<std::string>>();
  for (size_t i = 0; i < isSet_.size(); ++i) roles->push_back(outline().argumentTitle(i));
  roles_ = std::move(roles);
}

const jit::LoadedKernel& Kernel::code() const {
  return next_.program->load(number_, machine().settings.checks);
}

const jit::Parameter& Kernel::parameterAt(uint32_t index) const {
  refuseUnless(index < isSet_.size(), ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
               "Kernel '{}' has {}, so there is no number {}.", outline().name,
               counted(std::ssize(isSet_), "argument"), index);
  return outline().parameters[index];
}

void Kernel::setArgument(uint32_t index, size_t size, const void* value) {
  const jit::Parameter& parameter = parameterAt(index);
  jit::Argument argument;
  if (parameter.kind == Kind::Local) {
    refuseUnless(size <= product().localBytes, ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                 "{} bytes of local memory are more than the device's {}.", size, product().localBytes);
    argument.localBytes = size;
  } else {
    // Intel's driver would read a whole pointer whatever the size.
    refuseUnless(parameter.kind != Kind::Global || value == nullptr || size >= parameter.bytes,
                 ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                 "Argument {} of kernel '{}' has {} bytes, not {}.", index, outline().name, parameter.bytes,
                 size);
    refuseUnless(parameter.kind == Kind::Global || size > 0, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                 "Argument {} of kernel '{}' is given no bytes.", index, outline().name);
    // Of a value it copies what fits, which oneMKL relies on. No value means zero, as SYCL passes an 8-byte
    // 0.
    argument.value.resize(parameter.bytes);
    if (value != nullptr)
      std::copy_n(static_cast<const std::byte*>(value), std::min<size_t>(size, parameter.bytes),
                  argument.value.begin());
  }
  const auto lock = mutex_.toChange();
  const std::vector<std::byte>& earlier = next_.arguments[index].value;
  if (parameter.kind == Kind::Value && size < earlier.size())
    std::ranges::copy(std::span(earlier).subspan(size),
                      argument.value.begin() + static_cast<ptrdiff_t>(size));
  next_.arguments[index] = std::move(argument);
  isSet_[index] = true;
}

void Kernel::setArguments(void* const* values) {
  if (!isSet_.empty()) requirePointer(values, "the arguments");
  for (uint32_t i = 0; i < isSet_.size(); ++i) {
    const jit::Parameter& parameter = outline().parameters[i];
    const bool isLocal = parameter.kind == Kind::Local;
    setArgument(
        i,
        isLocal ? required(static_cast<const size_t*>(values[i]), "a size of local memory") : parameter.bytes,
        isLocal ? nullptr : values[i]);
  }
}

void Kernel::setView(uint32_t index, const RowView& view) {
  const auto lock = mutex_.toChange();
  refuseUnless(parameterAt(index).kind == Kind::Global && isSet_[index], ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "Argument {} of kernel '{}' is no global pointer, or has not been set.", index,
               outline().name);
  refuseUnless(view.isValid(), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "A row of {} bytes does not fit a pitch of {}.", view.rowBytes, view.pitch);
  next_.arguments[index].view = view;
}

void Kernel::setGroupSize(const jit::Triple& size) {
  constexpr ze_result_t kIllegal = ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  refuseUnless(std::ranges::min(size) > 0 && std::ranges::max(size) <= jit::kLargestGroup &&
                   size[0] * size[1] * size[2] <= jit::kLargestGroup,
               kIllegal, "A group cannot be {}: it has 1 to {} work-items.", fmt::join(size, " x "),
               jit::kLargestGroup);
  const auto& wanted = outline().requiredGroupSize;
  refuseUnless(wanted[0] == 0 || std::ranges::equal(wanted, size), kIllegal,
               "Kernel '{}' requires groups of {}, not {}.", outline().name, fmt::join(wanted, " x "),
               fmt::join(size, " x "));
  const auto lock = mutex_.toChange();
  next_.groupSize = size;
}

void Kernel::setGlobalOffset(const jit::Triple& offset) {
  const auto lock = mutex_.toChange();
  next_.globalOffset = offset;
}

void Kernel::applyViewSettings(jit::Launch& launch) const {
  if (!machine().settings.views.empty() && !wasLaunched_.test_and_set())
    process().recorder.noteLaunch(readableKernelName(outline().name));
  for (const auto& [kernel, index, rows] : machine().settings.views) {
    if (!matchesKernel(kernel, outline().name)) continue;
    noteUse(kernel);
    if (index < launch.arguments.size() && outline().parameters[index].kind == Kind::Global) {
      launch.arguments[index].view = rows;
    } else {
      report(
          Rule::BadSetting,
          "--view names argument {} of kernel '{}', which is not a global pointer. Arguments count from 0.",
          index, kernel);
    }
  }
}

uint32_t Kernel::mostCooperativeGroups() const {
  const auto lock = mutex_.toRead();
  return sim::mostCooperativeGroups(outline().subGroupSize, next_.itemsPerGroup(),
                                    localBytesOf(outline(), next_.arguments));
}

void Kernel::checkGrid(const jit::Launch& launch) const {
  const __int128 groups = countGroups(launch);
  refuseUnless(groups <= kMostGroups, ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION,
               "{} groups are too many.", fmt::join(launch.groups, " x "));
  refuseUnless(!launch.isCooperative || groups <= mostCooperativeGroups(), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "A cooperative launch of kernel '{}' has {} groups, and the device holds {} at once.",
               outline().name, groups, mostCooperativeGroups());
  refuseUnless(launch.isCooperative ||
                   std::ranges::none_of(launch.description().collectives, &jit::Collective::wholeGrid),
               ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "Kernel '{}' has a barrier of the whole device, so its launch has to be cooperative.",
               outline().name);
}

void Kernel::bindPointers(jit::Launch& launch, const Context& context, std::vector<Access>& accesses) const {
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    jit::Argument& argument = launch.arguments[i];
    if (outline().parameters[i].kind != Kind::Global) continue;
    argument.reach = reach_;
    // A pointer may stand just past the end of its array. Any other is accepted too, as by Intel's driver.
    auto allocation = context.find(std::bit_cast<void*>(argument.address()));
    if (!allocation) allocation = context.find(std::bit_cast<void*>(argument.address() - 1));
    if (allocation) argument.allocation = extentOf(*allocation);
    if (allocation && !argument.view) bindDeclaredView(argument, allocation);
    // SYCL passes a buffer that kernels do not read, and frees it early. An unused pointer matters only in
    // that it makes memory resident.
    if (allocation && (launch.description().parameters[i].isUsed || indirectAccess != kAnyIndirectAccess)) {
      accesses.push_back(
          {allocation, bytesAt(allocation->base, allocation->size), Mode::Unknown, (*roles_)[i]});
    }
    for (const jit::Extent& variable : launch.program->variables()) {
      if (variable.holds(argument.address(), 1)) argument.allocation = variable;
    }
  }
}

SharedCommand Kernel::makeLaunch(const std::shared_ptr<Context>& context, const Grid& grid) const {
  const jit::LoadedKernel& compiled = code();
  const auto lock = mutex_.toRead();
  const size_t unset = std::ranges::find(isSet_, false) - isSet_.begin();
  refuseUnless(unset == isSet_.size(), ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "Argument {} of kernel '{}' has not been set.", unset, outline().name);
  jit::Launch launch = next_;
  launch.kernel = &compiled;
  refuseUnless(launch.localBytes() <= product().localBytes, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
               "Kernel '{}' needs {} bytes of local memory, and the device has {}.", outline().name,
               launch.localBytes(), product().localBytes);
  launch.groups = {grid.groups.groupCountX, grid.groups.groupCountY, grid.groups.groupCountZ};
  launch.isCooperative = grid.isCooperative;
  checkGrid(launch);
  launch.mostRounds = machine().settings.kernelRounds;
  applyViewSettings(launch);

  Command command{.title = title_, .call = currentCall};
  bindPointers(launch, *context, command.accesses);
  addEmbeddedPointers(launch, *context);
  if (grid.counts != nullptr) command.accesses.push_back(findCount(*context, grid.counts, "group count"));
  if (grid.launches != nullptr)
    command.accesses.push_back(findCount(*context, grid.launches, "number of launches"));
  const bool hasGroups = std::ranges::min(launch.groups) > 0 || grid.counts != nullptr;
  command.operation = LaunchKernel{
      indirectAccess | (forcesResidency_ ? uint32_t{ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE} : 0U), hasGroups,
      std::make_shared<KernelPayload>(KernelPayload{std::move(launch), context, roles_, grid})};
  return std::make_shared<Command>(std::move(command));
}

}  // namespace zesim::sim

#include "sim/jit/run/violations.h"

#include <fmt/ranges.h>

#include "sim/core/findings/findings.h"
#include "sim/core/text/kernel_names.h"
#include "sim/core/text/text.h"

namespace zesim::sim::jit {
namespace {

// Addresses differ from run to run, so messages give only offsets.
class Explanation {
 public:
  Explanation(const Launch& launch, const Violation& violation)
      : launch_(launch), kernel_(launch.description()), violation_(violation) {}

  [[nodiscard]] std::string text() const {
    const std::string who = titleOfItem(kernel_, violation_.item);
    if (violation_.rule == Rule::KernelTrap)
      return fmt::format("{} reached a trap, or code marked unreachable. Its group was stopped.", who);
    const auto& [first, second] = violation_.numbers;
    if (violation_.rule == Rule::KernelAssert) {
      return fmt::format("{}, at {}:{}: assert({}) failed. Its group was stopped.", who,
                         violation_.source.substr(violation_.source.rfind('/') + 1), first, violation_.text);
    }
    if (violation_.rule == Rule::BadBlockAccess) {
      return fmt::format("{}{}: a device does not allow this 2-D block access: {}.", who,
                         at(violation_.source), fmt::format(fmt::runtime(violation_.text), first, second));
    }
    if (violation_.rule == Rule::KernelNeverEnds) {
      return fmt::format(
          "{}{}: a loop had not ended within the limit of {} rounds, and zesim stopped the launch. If it "
          "does end, raise --kernel-rounds.",
          who, at(violation_.source), grouped(static_cast<int64_t>(launch_.mostRounds)));
    }
    if (violation_.rule == Rule::BarrierDivergence) {
      const Collective& barrier = kernel_.collectives[violation_.site];
      if (first != 0)
        return fmt::format(
            "{}{}: only {} of the {} groups reached this barrier of the whole device. A device may hang "
            "here.",
            who, at(barrier.source), first, second);
      return fmt::format(
          "{}{}: only {} of the {} work-items of its {} reached this {}{}. A device may hang here.", who,
          at(barrier.source), violation_.arrived, violation_.expected,
          barrier.wholeGroup ? "group" : "sub-group",
          barrier.kind == Collective::Kind::Barrier ? "barrier" : "collective function",
          barrier.loops.empty() ? "" : " in this round");
    }
    const Access& access = kernel_.accesses[violation_.site];
    return fmt::format(
        "{}{}: {} {} {}. zesim skipped {}.{}", who, at(access.source), access.writes ? "wrote" : "read",
        counted(violation_.bytes, "byte"), where(access),
        violation_.count == 1 ? "it" : fmt::format("it, and {} like it", grouped(violation_.count - 1)),
        describe(violation_.rule == Rule::UseAfterFree ? violation_.history : nullptr));
  }

 private:
  [[nodiscard]] std::string where(const Access& access) const {
    if (violation_.rule == Rule::KernelWritesConstant) {
      return violation_.origin < kFirstVariable
                 ? "to constant memory"
                 : fmt::format("to the {}, which is constant",
                               kernel_.variables[violation_.origin - kFirstVariable].title);
    }
    if (violation_.rule == Rule::UseAfterFree) {
      return fmt::format("through {}, in a {}-byte allocation that has been freed",
                         violation_.origin == kLostOrigin ? "a pointer from other memory"
                                                          : kernel_.argumentTitle(violation_.origin),
                         violation_.freedBytes);
    }
    const std::string misaligned = violation_.rule == Rule::KernelMisaligned
                                       ? fmt::format("which is not aligned to {} bytes", access.alignment)
                                       : "";
    if (violation_.origin == kNullOrigin) return "through a null pointer";
    if (violation_.origin == kLostOrigin)
      return fmt::format("through a pointer of unknown origin, {}",
                         misaligned.empty() ? "outside every allocation" : misaligned);
    const auto offset = static_cast<int64_t>(violation_.address - violation_.start);
    if (violation_.origin >= kFirstVariable) {
      const Variable& variable = kernel_.variables[violation_.origin - kFirstVariable];
      return fmt::format("at byte {} of the {}, {}", offset, variable.title,
                         misaligned.empty() ? "which has " + counted(variable.bytes, "byte") : misaligned);
    }
    const Parameter& parameter = kernel_.parameters[violation_.origin];
    const Argument& argument = launch_.arguments[violation_.origin];
    const std::string name = kernel_.argumentTitle(violation_.origin);
    if (parameter.kind == Parameter::Kind::Local) {
      return fmt::format("at byte {} of {}, {}", offset, name,
                         misaligned.empty() ? fmt::format("which has {} of local memory",
                                                          counted(argument.localBytes, "byte"))
                                            : misaligned);
    }
    if (argument.allocation.bytes == 0 && misaligned.empty())
      return fmt::format("through {}, which is {}", name,
                         argument.address() == 0 ? "null" : "not memory of this context");
    return fmt::format("at {} of {}, {}", position(argument, access), name,
                       misaligned.empty() ? limit(argument) : misaligned);
  }

  [[nodiscard]] std::string position(const Argument& argument, const Access& access) const {
    const auto offset = static_cast<int64_t>(
        violation_.address - (argument.planes.empty() ? argument.viewStart() : argument.address()));
    if (!argument.view || !argument.planes.empty()) return fmt::format("byte {}", offset);
    const auto pitch = static_cast<int64_t>(argument.view->pitch);
    const int64_t inRow = (offset % pitch + pitch) % pitch;
    return fmt::format("row {}, column {} (byte {} of the row)",
                       offset / pitch - (offset % pitch < 0 ? 1 : 0), inRow / access.elementBytes, inRow);
  }

  [[nodiscard]] std::string limit(const Argument& argument) const {
    if (violation_.rule == Rule::KernelBeyond4Gib)
      return "which a 32-bit offset does not reach. Build the module with "
             "-ze-opt-greater-than-4GB-buffer-required";
    if (violation_.rule == Rule::KernelOutsideView) {
      const RowView& view = *argument.view;
      std::string text =
          fmt::format("outside its view: {} of {} bytes, {} apart",
                      view.rows == 0 ? "rows" : counted(view.rows, "row"), view.rowBytes, view.pitch);
      for (const Axis& plane : argument.planes)
        text += fmt::format(", and that {} times, {} apart", plane.count, plane.stride);
      return text;
    }
    return fmt::format("outside its allocation, which has {} bytes before the pointer and {} from it on",
                       argument.address() - argument.allocation.start,
                       argument.allocation.start + argument.allocation.bytes - argument.address());
  }

  const Launch& launch_;
  const KernelDescription& kernel_;
  const Violation& violation_;
};

}  // namespace

std::string titleOfItem(const KernelOutline& kernel, const Triple& item) {
  return fmt::format("Kernel '{}', work-item ({})", readableKernelName(kernel.name), fmt::join(item, ", "));
}

std::string at(std::string_view source) { return source.empty() ? "" : fmt::format(", at {}", source); }

void Violations::add(const Violation& violation) {
  const auto [entry, isNew] = lowest_.try_emplace({violation.rule, violation.origin}, violation);
  if (isNew) return;
  Violation& kept = entry->second;
  const uint64_t count = kept.count + violation.count;
  const auto rank = [](const Triple& id) { return Triple{id[2], id[1], id[0]}; };
  if (rank(violation.item) < rank(kept.item)) kept = violation;
  kept.count = count;
}

void Violations::merge(const Violations& other) {
  for (const auto& [key, violation] : other.lowest_) add(violation);
}

void Violations::report(const Launch& launch) const {
  for (const auto& [key, violation] : lowest_)
    reportMessage(violation.rule, Explanation(launch, violation).text());
  for (const Finding& finding : explained_) reportMessage(finding.rule, finding.message);
}

}  // namespace zesim::sim::jit

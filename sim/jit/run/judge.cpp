#include "sim/jit/run/judge.h"

#include <algorithm>

namespace zesim::sim::jit {
namespace {

Extent reachOf(const Argument& argument) {
  const auto& [start, bytes] = argument.allocation;
  if (bytes == 0) return {start, 0};  // it may be no pointer at all
  const uint64_t before = std::min(argument.address() - start, bytes);
  return {start, before + std::min(bytes - before, argument.reach)};
}

// Compiled code knows only the first plane.
bool isInView(const Argument& argument, const Violation& access) {
  uint64_t offset = access.address - argument.viewStart();
  for (auto plane = argument.planes.rbegin(); plane != argument.planes.rend(); offset %= plane++->stride) {
    if (offset / plane->stride >= plane->count) return false;
  }
  return reachOf(argument).holds(access.address, access.bytes) &&
         isInside(regionOf(argument), argument.viewStart() + offset, access.bytes);
}

bool isBeyondReach(const Argument& argument, const Violation& access) {
  return access.address >= argument.address() &&
         access.address - argument.address() + access.bytes > argument.reach;
}

}  // namespace

Region regionOf(const Argument& argument) {
  const Extent reached = reachOf(argument);
  if (!argument.view || reached.bytes == 0) return {reached.start, reached.bytes};
  const RowView& view = *argument.view;
  const uint64_t start = argument.viewStart();
  const uint64_t room = reached.start + reached.bytes - start;
  const uint64_t span = view.rows == 0 || view.rows - 1 > room / view.pitch
                            ? room
                            : std::min(room, (view.rows - 1) * view.pitch + view.rowBytes);
  if (view.pitch == view.rowBytes) return {start, span};
  return {start, span, view.pitch, view.rowBytes, UINT64_MAX / view.pitch};
}

bool Judge::isInAllocation(Violation& access, Extent& allocation) {
  const auto holds = [&](const Extent& extent) { return extent.holds(access.address, access.bytes); };
  if (const auto* recent = std::ranges::find_if(recent_, holds); recent != recent_.end()) {
    allocation = *recent;
    return true;
  }
  const Found found = findAllocation_(access.address, access.origin == kLostOrigin);
  allocation = recent_[nextRecent_++ % recent_.size()] = found.allocation;
  access.freedBytes = found.freedBytes;
  access.history = found.history;
  if (found.freedBytes > 0) access.rule = Rule::UseAfterFree;
  return holds(allocation);
}

bool Judge::stillHasItsMemory(const Argument& embedded) {
  Violation first{.origin = kLostOrigin, .address = embedded.address(), .bytes = 1};
  Extent now;
  return isInAllocation(first, now) && now.start == embedded.allocation.start &&
         now.bytes == embedded.allocation.bytes;
}

bool Judge::condemnsLost(Violation& access) {
  const auto holds = [&](const Extent& extent) { return extent.holds(access.address, access.bytes); };
  if (holds(local_) || std::ranges::any_of(launch_.program->variables(), holds)) return false;
  Extent allocation;
  access.rule = Rule::KernelOutsideAllocation;
  if (!isInAllocation(access, allocation)) return true;
  // If every argument that points there has a view, it must lie in one. The nearest before it is blamed.
  std::optional<uint32_t> nearest;
  const auto distance = [&](uint32_t index) { return access.address - launch_.arguments[index].address(); };
  for (uint32_t i = 0; i < launch_.arguments.size(); ++i) {
    const Argument& argument = launch_.arguments[i];
    if (argument.allocation.start != allocation.start) continue;
    if (!argument.view || argument.isViewedByAddress || isInView(argument, access)) return false;
    if (!nearest || distance(i) < distance(*nearest)) nearest = i;
  }
  if (!nearest) return false;
  access.rule = Rule::KernelOutsideView;
  access.origin = *nearest;
  return true;
}

bool Judge::writesConstant(const Violation& access) const {
  if (!launch_.description().accesses[access.site].writes) return false;
  const auto& places = launch_.program->variables();
  for (size_t i = 0; i < places.size(); ++i) {
    if (launch_.program->module().variables[i].isConstant && places[i].holds(access.address, access.bytes))
      return true;
  }
  return false;
}

bool Judge::isStray(uint32_t origin) const {
  return origin < launch_.arguments.size() &&
         launch_.description().parameters[origin].kind == Parameter::Kind::Global &&
         launch_.arguments[origin].allocation.bytes == 0 && launch_.arguments[origin].address() != 0;
}

bool Judge::mayBeHarmless(const Violation& access) const {
  constexpr uint64_t kSlack = 4096;
  const KernelDescription& kernel = launch_.description();
  if (!kernel.accesses[access.site].isReadAhead ||
      (access.rule != Rule::KernelOutsideAllocation && access.rule != Rule::KernelOutsideView))
    return false;
  Extent own;
  if (access.origin >= kFirstVariable) {
    own = {access.start, kernel.variables[access.origin - kFirstVariable].bytes};
  } else if (access.origin < launch_.arguments.size()) {
    const Argument& argument = launch_.arguments[access.origin];
    own = argument.localBytes > 0 ? Extent{access.start, argument.localBytes} : argument.allocation;
  }
  return own.bytes > 0 && Extent{own.start, own.bytes + kSlack}.holds(access.address, access.bytes);
}

bool Judge::condemns(Violation& access, bool isInsideItsRegion) {
  if (access.bytes == 0) return false;
  if (access.origin < launch_.arguments.size()) {
    const Argument& argument = launch_.arguments[access.origin];
    const bool isEmbedded = launch_.description().parameters[access.origin].kind == Parameter::Kind::Embedded;
    if (isEmbedded && !(argument.view && stillHasItsMemory(argument))) {
      access.origin = kLostOrigin;
    } else if (isEmbedded || !argument.planes.empty()) {
      isInsideItsRegion |= isInView(argument, access);
    }
  }
  if (!isInsideItsRegion) {
    access.rule = Rule::KernelWritesConstant;
    if (writesConstant(access)) return true;
    if (access.origin != kLostOrigin && !isStray(access.origin)) {
      const bool inAllocation =
          access.origin < launch_.arguments.size() &&
          launch_.arguments[access.origin].allocation.holds(access.address, access.bytes);
      access.rule = !inAllocation                                             ? Rule::KernelOutsideAllocation
                    : isBeyondReach(launch_.arguments[access.origin], access) ? Rule::KernelBeyond4Gib
                                                                              : Rule::KernelOutsideView;
      return true;
    }
    if (condemnsLost(access)) return true;
  }
  access.rule = Rule::KernelMisaligned;
  return !launch_.description().accesses[access.site].isAligned(access.address);
}

}  // namespace zesim::sim::jit

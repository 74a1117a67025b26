#include "sim/checks/hazards/use.h"

#include "sim/core/findings/findings.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

// As they were submitted, so that the message does not depend on which one ran first.
std::pair<const Use&, const Use&> inSubmittedOrder(const Hazard& hazard) {
  const auto rank = [](const SharedUse& use) {
    return std::pair(use->party->place.job, use->party->place.position);
  };
  const bool ownIsLater = rank(hazard.own) > rank(hazard.other);
  return {*(ownIsLater ? hazard.other : hazard.own), *(ownIsLater ? hazard.own : hazard.other)};
}

std::string describe(const Use& use, bool namesDevice) {
  const Place& place = use.party->place;
  return fmt::format(
      "{} ({}{}{})", *use.party->title,
      place.position == 0 ? "on an immediate list" : fmt::format("command {} of its list", place.position),
      namesDevice ? " on the " : "", namesDevice ? place.device : "");
}

std::string_view verbFor(Mode mode) {
  constexpr std::array kVerbs = {"reads", "writes", "atomically reads", "atomically updates"};
  return kVerbs[static_cast<size_t>(mode)];
}

// Addresses differ from run to run, so this gives only offsets.
std::string describeBytes(const Hazard& hazard, const Allocation* holder) {
  const std::string bytes = counted(static_cast<int64_t>(hazard.bytes), "byte");
  if (holder == nullptr) return bytes + " of a module's variable";
  if (holder->type == ZE_MEMORY_TYPE_UNKNOWN) return bytes + " of ordinary host memory";
  const size_t first = holder->offsetOf(hazard.span.data());
  const size_t last = first + hazard.span.size() - 1;
  return fmt::format("{} of {}",
                     hazard.bytes == hazard.span.size()
                         ? fmt::format("bytes {} to {}", first, last)
                         : fmt::format("{} between bytes {} and {}", bytes, first, last),
                     toString(*holder));
}

std::string_view remedyFor(const Place& earlier, const Place& later) {
  if (earlier.device != later.device)
    return "Events do not pass between two drivers, so wait for the first on the host before submitting the "
           "second.";
  if (earlier.queue != later.queue) {
    return "They are on different queues or immediate lists: let the first signal an event that the second "
           "waits for, and reset that event between its uses.";
  }
  if (earlier.job == later.job || later.position == 0) {
    return "Append a barrier between them (zeCommandListAppendBarrier, with no wait list), let the second "
           "wait for an event that the first signals, or make the list in-order.";
  }
  return "They are in different lists of one queue: start the second list with a barrier "
         "(zeCommandListAppendBarrier), or let it wait for an event that the first signals.";
}

std::string_view explain(const Hazard& hazard, const Place& earlier, const Place& later) {
  if (!hazard.isOrderedInPractice) return "Nothing orders the two.";
  return earlier.job == later.job
             ? "Intel's NPU keeps the order of one list, but Level Zero does not promise that."
             : "Only their place in an NPU queue orders them, and the device may overlap two submissions.";
}

}  // namespace

Rule Hazard::rule() const {
  const auto [earlier, later] = inSubmittedOrder(*this);
  if (!writes(later.mode)) return Rule::ReadAfterWrite;
  return writes(earlier.mode) ? Rule::WriteAfterWrite : Rule::WriteAfterRead;
}

void reportHazard(const Hazard& hazard, const Allocation* holder) {
  const auto [earlier, later] = inSubmittedOrder(hazard);
  const Place& first = earlier.party->place;
  const Place& second = later.party->place;
  const bool namesDevices = first.device != second.device;
  report(hazard.isOrderedInPractice ? Rule::OrderNotPromised : hazard.rule(),
         "{} after {}: {} {} {} through its {}, and {} {} them through its {}. {} {}",
         writes(later.mode) ? "Write" : "Read", writes(earlier.mode) ? "write" : "read",
         describe(earlier, namesDevices), verbFor(earlier.mode), describeBytes(hazard, holder), earlier.role,
         describe(later, namesDevices), verbFor(later.mode), later.role, explain(hazard, first, second),
         remedyFor(first, second));
}

}  // namespace zesim::sim

#include "sim/driver/objects/transfers.h"

namespace zesim::sim {
namespace {

// Never destroyed, since calls may come from exit handlers.
template <CallName Text>
const std::shared_ptr<const std::string>& title() {
  static const auto& text = *new std::shared_ptr<const std::string>(std::make_shared<std::string>(Text.text));
  return text;
}

SharedCommand makeTransfer(Operation operation, std::shared_ptr<const std::string> name,
                           std::span<Side> toAndFrom) {
  Command command{std::move(operation), {}, std::move(name), currentCall};
  command.accesses.reserve(toAndFrom.size());
  for (Side& side : toAndFrom) {
    const bool isSource = !command.accesses.empty();
    command.accesses.push_back({std::move(side.allocation), side.bytes, isSource ? Mode::Read : Mode::Write,
                                isSource ? "source" : "destination"});
  }
  return std::make_shared<Command>(std::move(command));
}

}  // namespace

View bytesAt(const void* start, size_t size) {
  return {static_cast<std::byte*>(const_cast<void*>(start)),
          ElementType::U8,
          {static_cast<int64_t>(std::min<size_t>(size, INT64_MAX))},
          {1}};
}

Side findSide(const Context& context, std::string_view what, const View& bytes, ze_result_t ifUnknown) {
  if (auto allocation = context.find(bytes.data)) return {std::move(allocation), bytes};
  refuseIfFreed(bytes.data, 1, ifUnknown, what);
  refuse(ifUnknown, "{} is not memory that this context allocated or imported.", what);
}

SharedCommand makeCopy(Side to, Side from) {
  std::array sides = {std::move(to), std::move(from)};
  return makeTransfer(Copy{}, title<"a copy">(), sides);
}

SharedCommand makeRegionCopy(const CopyRegion& regions, std::vector<Side> toAndFrom) {
  return makeTransfer(regions, title<"a region copy">(), toAndFrom);
}

SharedCommand makeFill(Side to, std::span<const std::byte> pattern) {
  return makeTransfer(Fill{{pattern.begin(), pattern.end()}}, title<"a fill">(), {&to, 1});
}

SharedCommand makeTimestamp(Side to, std::shared_ptr<EventSlot> event) {
  return makeTransfer(WriteTimestamp{std::move(event)}, title<"a timestamp">(), {&to, 1});
}

}  // namespace zesim::sim

#include "sim/driver/objects/simulator.h"

#include <cstring>

#include "sim/driver/objects/driver.h"

namespace zesim::sim {
namespace {

// All bits set is a NaN in every floating-point type.
constexpr int kPoison = 0xff;

ByteSet bytesOf(const Command& command, Mode mode) {
  std::vector<ByteRange> ranges;
  for (const Access& access : command.accesses) {
    if (access.mode == mode) std::ranges::copy(ByteSet(access.view), std::back_inserter(ranges));
  }
  return ByteSet(std::move(ranges));
}

// Row by row, as the drivers do where rows overlap.
void copyRows(const View& to, const View& from) {
  forEachIndex(from.shape.slice(0, from.rank() - 1),
               [&](const Dims& row) { std::memmove(to.at(row), from.at(row), from.shape.back()); });
}

void fill(const View& to, const std::vector<std::byte>& pattern) {
  const auto size = static_cast<size_t>(to.elements());
  std::memcpy(to.data, pattern.data(), std::min(size, pattern.size()));
  for (size_t done = pattern.size(); done < size; done *= 2)
    std::memcpy(to.data + done, to.data, std::min(done, size - done));
}

}  // namespace

void Simulator::begin(const Command& command) {
  for (const ByteRange& range : bytesOf(command, Mode::Write).without(bytesOf(command, Mode::Read)))
    std::memset(range.data(), kPoison, range.size());
}

Completion Simulator::run(const Command& command, const Request& request) try {
  if (command.computes()) return compute(command, request);
  const std::vector<Access>& sides = command.accesses;
  if (const auto* pattern = command.as<Fill>()) {
    fill(sides[0].view, pattern->pattern);
  } else if (const auto* stamp = command.as<WriteTimestamp>(); stamp != nullptr && stamp->event) {
    const ze_kernel_timestamp_result_t times =
        timestampsOf(scheduler().periodOf(*stamp->event).value_or(Period()));
    std::memcpy(sides[0].view.data, &times, sizeof times);
  } else if (stamp != nullptr) {
    const uint64_t ticks = deviceTicks(hostNanoseconds());
    std::memcpy(sides[0].view.data, &ticks, sizeof ticks);
  } else if (!sides.empty()) {
    copyRows(sides[0].view, sides[1].view);
  }
  return {};
} catch (...) {
  reportRefusal("A job");
  return {ZE_RESULT_ERROR_UNKNOWN};
}

ze_kernel_timestamp_result_t timestampsOf(Period period) {
  // SYCL takes an end that is not after its start for a clock that has wrapped.
  const ze_kernel_timestamp_data_t ticks{deviceTicks(period.begin),
                                         std::max(deviceTicks(period.end), deviceTicks(period.begin) + 1)};
  return {ticks, ticks};
}

Backend& idleBackend() {
  struct Idle final : Backend {
    void begin(const Command& /*command*/) override {}
    Completion run(const Command& command, const Request& /*request*/) override {
      return command.rehearsed ? std::move(*command.rehearsed) : Completion{.valuesShow = false};
    }
  };
  // Never destroyed, since calls may come from exit handlers.
  static auto& idle = *new Idle;
  return idle;
}

}  // namespace zesim::sim

#include "sim/driver/budget.h"

#include <atomic>

#include "sim/driver/driver.h"

namespace zesim::sim {
namespace {

std::atomic<size_t> reserved = 0;

}  // namespace

Reservation::Reservation(size_t bytes, ze_result_t ifShort) : bytes_(bytes) {
  const size_t budget = machine().settings.memory;
  size_t used = reserved;
  do {
    if (bytes > budget - used) {
      throw Refusal(ifShort, Rule::FaultInjected,
                    fmt::format("{} more bytes do not fit in the {} that --memory allows.", bytes, budget));
    }
  } while (!reserved.compare_exchange_weak(used, used + bytes));
}

Reservation::~Reservation() { reserved -= bytes_; }

}  // namespace zesim::sim

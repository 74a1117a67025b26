#pragma once

#include "sim/schedule/backend.h"
#include "sim/schedule/step.h"

namespace zesim::sim {

// The back end that computes on the host. Each device adds its own kind of command.
class Simulator : public Backend {
 public:
  // Fills with poison what the command will write and does not read, so that reading it early shows.
  void begin(const Command& command) final;
  Completion run(const Command& command, const Request& request) final;

 private:
  // A graph or a kernel. It may throw.
  virtual Completion compute(const Command& command, const Request& request) = 0;
};

// Nothing else shares the device, so both of its clocks give the same.
ze_kernel_timestamp_result_t timestampsOf(Period period);

// For commands that a real device runs. It does nothing, and knows only what a rehearsal has shown.
Backend& idleBackend();

}  // namespace zesim::sim

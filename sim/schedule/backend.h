#pragma once

#include "sim/commands/completion.h"

namespace zesim::sim {

// Carries commands out, and knows no rule. It is called without any lock, from any thread, and must not
// throw.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  struct Request {
    uint64_t job;
    bool wantsBytes;  // of a kernel
  };

  // Under a job time, when the command goes in flight.
  virtual void begin(const Command& command) = 0;
  virtual Completion run(const Command& command, const Request& request) = 0;
};

}  // namespace zesim::sim

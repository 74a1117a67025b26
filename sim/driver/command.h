#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "sim/driver/context.h"

// Commands are recorded as values and run later, so the scheduler decides when work happens.
namespace zesim::sim {

// Guarded by the scheduler's lock.
struct EventState {
  bool signalled = false;
  bool abandoned = false;  // the job that was to signal it failed
};

struct SignalEvent {
  std::shared_ptr<EventState> event;
};
struct ResetEvent {
  std::shared_ptr<EventState> event;
};
struct WaitForEvent {
  std::shared_ptr<EventState> event;
};

// Something that touches memory, with all its parameters fixed. Either function may be empty.
struct Work {
  std::vector<std::shared_ptr<Allocation>> memory;
  // Called at each submission. Reports what is wrong, and returns false if the job must not run.
  std::function<bool()> check;
  std::function<void()> run;
};

using Command = std::variant<SignalEvent, ResetEvent, WaitForEvent, std::shared_ptr<const Work>>;

// A recorded command whose parameters can change between submissions.
class MutableCommand {
 public:
  MutableCommand() = default;
  MutableCommand(const MutableCommand&) = delete;
  MutableCommand& operator=(const MutableCommand&) = delete;
  virtual ~MutableCommand() = default;

  // What to run for the submission being made. May refuse it.
  virtual std::shared_ptr<const Work> freeze() = 0;
};

// Ends the message of a finding for which Work::check returns false.
inline constexpr std::string_view kJobNotRun = "Hardware would have gone ahead; zesim did not run the job.";

}  // namespace zesim::sim

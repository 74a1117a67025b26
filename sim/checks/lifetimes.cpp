// Memory and queues that go while commands still need them.
#include "sim/checks/checks.h"
#include "sim/core/findings/findings.h"
#include "sim/core/system/call_stack.h"
#include "sim/core/system/pages.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

// The device pins the program's own pages. zesim cannot, so it looks before it touches them.
bool isStillMapped(const Access& access) {
  const Allocation& allocation = *access.allocation;
  if (!allocation.isProgramsOwn || isMapped(allocation.base, allocation.size)) return true;
  report(Rule::ImportUnmapped,
         "A job uses {} bytes of the process's own memory, which it has since unmapped. {}", allocation.size,
         kJobNotRun);
  return false;
}

class LifetimeCheck final : public Check {
 public:
  bool admit(const Command& command, std::string_view call) override {
    bool isSafe = true;
    for (const Access& access : command.accesses) {
      const Allocation& allocation = *access.allocation;
      if (!allocation.isFreed) continue;
      isSafe &= allocation.outlivesFree || !allocation.isReal;
      report(
          allocation.outlivesFree ? Rule::RunOnFreedMemory : Rule::UseAfterFree,
          "{} submitted a list that uses a {}-byte allocation which has been freed, for the {} of {}. Record "
          "the list again, or free later.{}",
          call, allocation.size, access.role, *command.title, describe(allocation.history.get()));
    }
    return isSafe;
  }

  bool begin(Step& step) override { return prepare(step); }
  bool prepare(Step& step) override { return std::ranges::all_of(step.command->accesses, isStillMapped); }

  void freeEarly(const Allocation& allocation, const Step& user, std::string_view call) override {
    if (allocation.outlivesFree) {
      return report(Rule::FreedBeforeWait,
                    "{} freed a {}-byte allocation that a submitted job uses, in {}. Wait for the job first.",
                    call, allocation.size, *user.title);
    }
    report(Rule::FreedInFlight,
           "{} freed {} while {}, which uses it, was in flight. Wait for the job first, or call zeMemFreeExt "
           "with the blocking or the deferred policy.{}",
           call, toString(allocation), *user.title, describe(allocation.history.get()));
  }

  void endQueue(int64_t jobsNeverWaitedFor) override {
    if (jobsNeverWaitedFor == 0) return;
    report(Rule::JobNeverWaitedFor,
           "A queue ended with {} that nothing had waited for. Wait for its fence, or for the queue, before "
           "using the results.",
           counted(jobsNeverWaitedFor, "job"));
  }
};

}  // namespace

std::unique_ptr<Check> makeLifetimeCheck() { return std::make_unique<LifetimeCheck>(); }

}  // namespace zesim::sim

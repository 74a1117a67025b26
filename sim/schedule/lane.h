#pragma once

#include <deque>
#include <list>

#include "sim/schedule/backend.h"
#include "sim/schedule/step.h"

// The scheduler's books. Its lock guards them all, but for a job's result.
namespace zesim::sim {

// How a list's commands are ordered, among themselves and with what its queue got before.
struct ListOrder {
  bool isInOrder = false;     // each command follows the one before it
  bool isImmediate = false;   // it goes on with the list of the job before
  bool followsQueue = false;  // it follows all that came before
};

struct Lane;

// One submission of one list.
struct Job {
  std::atomic<ze_result_t> result = ZE_RESULT_NOT_READY;
  [[nodiscard]] bool isFinished() const { return result != ZE_RESULT_NOT_READY; }

  std::shared_ptr<Lane> lane;  // until it is finished
  ListOrder order;
  uint64_t number = 0;
  uint64_t begin = 0;  // its steps in the lane
  uint64_t end = 0;
  bool isWithheld = false;
  bool releasesOthers = false;  // a job that was submitted earlier waits for its signal
  Clock hostAtSubmission;
  // Once all its steps are placed: what a wait for the job covers, and what one for its queue covers besides.
  Clock list;
  Clock earlierLists;
  uint64_t traceStart = 0;
  std::list<std::shared_ptr<Job>>::iterator amongUnfinished;
};
using SharedJob = std::shared_ptr<Job>;

// What is known at the first step of a lane that has yet to be placed.
struct Timeline {
  Clock before;        // has ended before any later command starts
  Clock list;          // that, and the earlier commands of the list
  Clock earlierLists;  // the rest of the queue
  Stamp latest;
  Stamp inQueue;
  bool latestIsPrevious = false;  // no other command came after it
};

// A queue or an immediate list. Its steps run one after another, which is one of the orders that it allows.
struct Lane {
  Backend& backend;
  std::string_view device;
  int64_t number;
  bool keepsOrderInPractice;

  std::deque<SharedStep> steps;  // from `first` on
  uint64_t first = 0;
  uint64_t placed = 0;
  uint64_t started = 0;  // under a job time
  uint64_t wanted = 0;   // by the workers
  bool isInBacklog = false;
  Timeline timeline;
  SharedJob lastJob;
  uint64_t afterLastWork = 0;  // the index after the step that last computed
  Period lastWork;
  // One step for each job that a worker ran, and that the program may not know has ended.
  std::vector<SharedStep> unseen;

  [[nodiscard]] uint64_t end() const { return first + steps.size(); }
  [[nodiscard]] const SharedStep& at(uint64_t index) const { return steps[index - first]; }
  // Moves `first` past the steps that are over.
  void trim() {
    for (; first < placed && steps.front()->isDone && !steps.front()->isActive; ++first) steps.pop_front();
  }
  // Whether all steps before `index` are over.
  bool isPast(uint64_t index) {
    trim();
    return first >= index;
  }
};
using SharedLane = std::shared_ptr<Lane>;

struct EventState {
  SharedStep visible;  // the signal that the host sees
  SharedStep latest;   // the signal that would end a wait which is placed now. It may be yet to run
  std::deque<SharedStep> pending;   // signals and resets that were submitted. The first has yet to run
  std::vector<SharedStep> stalled;  // waits that no signal has come for
  // Of those that are pending, so that looking for one need not go through all.
  struct Tally {
    int64_t submitted = 0;
    int64_t placed = 0;
  };
  Tally signals;
  Tally resets;
  // The signal that the latest reset on a device takes back. A wait that may come before that reset can
  // still end at it.
  SharedStep outgoing;
  Stamp reset;

  Tally& tallyOf(const Step& change) {
    return change.command->as<ResetEvent>() != nullptr ? resets : signals;
  }

  // The job that was to signal it failed.
  [[nodiscard]] bool isAbandoned() const { return latest && latest->isAbandoned; }
};

// A counter-based event gets a new state from each signal that is submitted, so it is never reset, and a wait
// is for the signal before it. One that has had none counts as signalled.
struct EventSlot {
  bool isCounterBased;
  std::shared_ptr<EventState> state;
  void* realHandle = nullptr;  // if it mirrors a real driver's event
};

}  // namespace zesim::sim

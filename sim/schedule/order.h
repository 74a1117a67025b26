#pragma once

#include "sim/schedule/lane.h"

namespace zesim::sim {

// Works out which command happens before which, as soon as it is submitted and long before it runs. A step
// is *placed* once every wait before it has been paired with a signal. docs/ordering.md has the rules.
class Order {
 public:
  void open(Lane& lane);
  void close(const Lane& lane);

  // Places the lane's steps as far as that goes, and then those of the lanes that waited for its signals.
  // Each lane that got further is added to `advanced`.
  void place(const SharedLane& lane);
  std::vector<SharedLane> advanced;

  // From the host.
  void signal(EventState& event);
  static void reset(EventState& event);
  // A signal or a reset has run.
  static void show(const SharedStep& step);
  // The step will never run. Call place() for its lane afterwards.
  void abandon(const SharedStep& step);

  // The program has learnt that these commands have ended.
  void observe(const Clock& clock) { host_.absorb(clock); }
  // As if it had waited for all that has been placed.
  void observeAll();
  [[nodiscard]] const Clock& host() const { return host_; }
  [[nodiscard]] uint64_t placements() const { return placements_; }
  // Whether, for all that the program knows, the device may still be at it.
  [[nodiscard]] bool isInFlight(const Step& step) const;
  // Adds to the allocation's users, and forgets those that are over.
  void noteUser(Allocation& allocation, const SharedStep& step) const;

 private:
  void placeWoken();
  bool placeStep(Lane& lane, const SharedStep& step);
  void placeWork(Timeline& timeline, const SharedStep& step);
  void placeSignal(const Timeline& timeline, const SharedStep& step);
  void placeWait(Timeline& timeline, const Step& step);
  void placeReset(Timeline& timeline, EventState& event);
  void offer(EventState& event, const SharedStep& signal);
  uint32_t chooseStrand(const Timeline& timeline, const Moment& moment);
  uint32_t addStrand();
  void markRivals(const SharedStep& step);

  Clock host_;
  uint64_t placements_ = 0;
  std::vector<SharedLane> woken_;
  std::vector<uint64_t> ticks_;         // the last of each strand
  std::deque<uint32_t> strands_;        // those of commands, in the order in which they are tried for reuse
  std::vector<uint32_t> queueStrands_;  // spare ones for Moment::inQueue
  // A step that follows these follows all that were placed so far.
  std::deque<SharedStep> frontier_;
  // Steps that have no rival so far. Each follows the one before it.
  std::deque<SharedStep> unrivalled_;
};

}  // namespace zesim::sim

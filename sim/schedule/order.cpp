#include "sim/schedule/order.h"

#include <utility>

namespace zesim::sim {
namespace {

// A second signal changes nothing: a wait ends at the first, which is why a forgotten reset shows as a
// hazard.
void keepFirst(SharedStep& held, const SharedStep& signal) {
  if (!held || held->isAbandoned) held = signal;
}

// After the event's past has changed.
void replay(EventState& event) {
  event.latest = event.visible;
  for (const SharedStep& step : event.pending) {
    if (event.resets.placed == 0 && (event.latest || event.signals.placed == 0)) return;
    if (!step->isPlaced || step->isDone) continue;
    if (step->command->as<ResetEvent>() != nullptr) {
      event.latest = nullptr;
    } else {
      keepFirst(event.latest, step);
    }
  }
}

// A signal or a reset is over.
void forget(EventState& event, const Step& change) {
  EventState::Tally& tally = event.tallyOf(change);
  --tally.submitted;
  tally.placed -= change.isPlaced ? 1 : 0;
  while (!event.pending.empty() && event.pending.front()->isDone) event.pending.pop_front();
}

void followQueue(Timeline& timeline) {
  timeline.list.join(std::exchange(timeline.earlierLists, {}));
  timeline.before = timeline.list;
}

void beginJob(Timeline& timeline, const ListOrder& order) {
  if (order.followsQueue) return followQueue(timeline);
  if (order.isImmediate) return;
  timeline.earlierLists.join(timeline.list);
  timeline.list = timeline.before.with(timeline.inQueue);
}

}  // namespace

uint32_t Order::addStrand() {
  ticks_.push_back(0);
  return ticks_.size() - 1;
}

void Order::open(Lane& lane) {
  if (!lane.keepsOrderInPractice) return;
  if (queueStrands_.empty()) queueStrands_.push_back(addStrand());
  lane.timeline.inQueue.strand = queueStrands_.back();
  queueStrands_.pop_back();
}

void Order::close(const Lane& lane) {
  if (lane.keepsOrderInPractice && lane.placed == lane.end())
    queueStrands_.push_back(lane.timeline.inQueue.strand);
}

void Order::place(const SharedLane& lane) {
  woken_.push_back(lane);
  placeWoken();
}

// A loop and not a recursion, since a chain of events may go through thousands of lists.
void Order::placeWoken() {
  while (!woken_.empty()) {
    SharedLane lane = std::move(woken_.back());
    woken_.pop_back();
    const uint64_t before = lane->placed;
    while (lane->placed < lane->end() &&
           (lane->at(lane->placed)->isDone || placeStep(*lane, lane->at(lane->placed))))
      ++lane->placed;
    if (lane->placed > before) advanced.push_back(std::move(lane));
  }
}

bool Order::placeStep(Lane& lane, const SharedStep& step) {
  const Command& command = *step->command;
  if (command.as<WaitForEvent>() != nullptr && !step->awaited) {
    step->awaited = step->event->latest;
    if (!step->awaited) {
      auto& stalled = step->event->stalled;
      if (stalled.empty() || stalled.back() != step) stalled.push_back(step);
      return false;
    }
  }
  Timeline& timeline = lane.timeline;
  Job& job = *step->job;
  if (step->index == job.begin) beginJob(timeline, job.order);
  if (job.order.isInOrder) timeline.before = timeline.list;

  if (command.isWork()) {
    if (lane.keepsOrderInPractice) timeline.inQueue.tick = ++ticks_[timeline.inQueue.strand];
    placeWork(timeline, step);
  } else if (step->awaited) {
    placeWait(timeline, *step);
  } else if (command.as<Barrier>() != nullptr) {
    followQueue(timeline);
  } else if (command.as<SignalEvent>() != nullptr) {
    placeSignal(timeline, step);
  } else if (command.as<ResetEvent>() != nullptr) {
    placeReset(timeline, *step->event);
  }
  if (step->event && !step->awaited) ++step->event->tallyOf(*step).placed;
  timeline.latestIsPrevious = command.isWork();
  step->isPlaced = true;
  if (step->index + 1 == job.end) {
    job.list = timeline.list;
    job.earlierLists = timeline.earlierLists;
  }
  return true;
}

void Order::placeWork(Timeline& timeline, const SharedStep& step) {
  Moment& moment = step->moment = {.before = timeline.before, .host = host_, .inQueue = timeline.inQueue};
  step->placement = placements_++;
  const uint32_t strand = chooseStrand(timeline, moment);
  timeline.latest = moment.stamp = {strand, ++ticks_[strand]};
  timeline.list = timeline.list.with(moment.stamp).with(moment.inQueue);
  markRivals(step);
}

void Order::placeSignal(const Timeline& timeline, const SharedStep& step) {
  Clock& covered = step->moment.before;
  if (step->command->as<SignalEvent>()->coversList) {
    covered = timeline.list;
  } else {
    covered = timeline.before.with(timeline.inQueue);
    if (timeline.latestIsPrevious) covered = covered.with(timeline.latest);
  }
  offer(*step->event, step);
}

// Commands start in order, so the wait holds back all later ones, and not only its own.
void Order::placeWait(Timeline& timeline, const Step& step) {
  const EventState& event = *step.event;
  const bool mayComeFirst =
      event.outgoing && !timeline.before.covers(event.reset) && !host_.covers(event.reset);
  const Clock& covered = (mayComeFirst ? event.outgoing : step.awaited)->moment.before;
  timeline.before.join(covered);
  timeline.list.join(covered);
}

void Order::placeReset(Timeline& timeline, EventState& event) {
  const SharedStep signal = std::exchange(event.latest, nullptr);
  if (!signal) return;
  event.outgoing = signal;
  const uint32_t strand = chooseStrand(timeline, {.before = timeline.before, .host = host_});
  event.reset = {strand, ++ticks_[strand]};
  timeline.before = timeline.before.with(event.reset);
  timeline.list = timeline.list.with(event.reset);
}

void Order::offer(EventState& event, const SharedStep& signal) {
  keepFirst(event.latest, signal);
  for (const SharedStep& wait : std::exchange(event.stalled, {})) {
    if (wait->isDone || wait->awaited) continue;
    wait->awaited = event.latest;
    if (signal->job != nullptr) signal->job->releasesOthers = true;
    woken_.push_back(wait->job->lane);
  }
}

// Any strand will do whose last command this one follows. Reusing them keeps clocks small.
uint32_t Order::chooseStrand(const Timeline& timeline, const Moment& moment) {
  const auto isFree = [&](uint32_t strand) { return moment.follows({strand, ticks_[strand]}); };
  if (timeline.latest.tick > 0 && isFree(timeline.latest.strand)) return timeline.latest.strand;
  for (int tries = 0; tries < 2 && !strands_.empty(); ++tries) {
    strands_.push_back(strands_.front());
    strands_.pop_front();
    if (isFree(strands_.back())) return strands_.back();
  }
  return strands_.emplace_back(addStrand());
}

void Order::markRivals(const SharedStep& step) {
  const auto follows = [&](const SharedStep& other) { return step->moment.follows(other->moment.stamp); };
  while (!unrivalled_.empty() && unrivalled_.front()->isDone) unrivalled_.pop_front();
  for (; !unrivalled_.empty() && !follows(unrivalled_.back()); unrivalled_.pop_back())
    unrivalled_.back()->hasRival = true;
  while (!frontier_.empty() && follows(frontier_.front())) frontier_.pop_front();
  while (!frontier_.empty() && follows(frontier_.back())) frontier_.pop_back();
  step->hasRival = !frontier_.empty();
  if (frontier_.empty()) unrivalled_.push_back(step);
  frontier_.push_back(step);
}

void Order::observeAll() {
  for (uint32_t strand = 0; strand < ticks_.size(); ++strand) host_ = host_.with({strand, ticks_[strand]});
}

void Order::signal(EventState& event) {
  const auto signal = std::make_shared<Step>();
  signal->isPlaced = signal->isDone = true;
  keepFirst(event.visible, signal);
  event.latest = event.visible;
  offer(event, signal);
  placeWoken();
}

void Order::reset(EventState& event) {
  event.visible = nullptr;
  // A reset that is yet to run has the last word.
  if (event.resets.placed > 0) return;
  event.outgoing = nullptr;
  replay(event);
}

void Order::show(const SharedStep& step) {
  EventState& event = *step->event;
  if (step->command->as<ResetEvent>() != nullptr) {
    event.visible = nullptr;
  } else {
    keepFirst(event.visible, step);
  }
  forget(event, *step);
}

void Order::abandon(const SharedStep& step) {
  // It touches nothing any more, so later commands need no order with it.
  if (step->moment.stamp.tick > 0) host_ = host_.with(step->moment.stamp);
  if (!step->event || step->command->as<WaitForEvent>() != nullptr) return;
  EventState& event = *step->event;
  forget(event, *step);
  if (event.latest == step || step->command->as<ResetEvent>() != nullptr) replay(event);
  // Waiting for it would be waiting for ever, so its waits learn of the failure.
  if (step->command->as<SignalEvent>() != nullptr) offer(event, step);
}

bool Order::isInFlight(const Step& step) const {
  if (step.isAbandoned) return false;
  const Moment& moment = step.moment;
  return !step.isPlaced ||
         (!host_.covers(moment.stamp) && (moment.inQueue.tick == 0 || !host_.covers(moment.inQueue)));
}

void Order::noteUser(Allocation& allocation, const SharedStep& step) const {
  auto& users = allocation.users;
  if (!users.empty() && users.back() == step) return;
  if (users.size() == users.capacity()) {
    std::erase_if(users, [this](const SharedStep& user) { return !isInFlight(*user); });
    users.reserve(2 * users.size());
  }
  users.push_back(step);
}

}  // namespace zesim::sim

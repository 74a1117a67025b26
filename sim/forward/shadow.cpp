#include "sim/forward/shadow.h"

#include "sim/core/findings/findings.h"
#include "sim/forward/hooks.h"
#include "zesim/abi/results.h"

namespace zesim::sim {

void Shadow::waitForProducers(const Commands& commands, uint64_t timeout) {
  // A job on another queue may have reset the event since, and then nothing would end the wait.
  constexpr uint64_t kPatience = 10'000'000'000;
  giveUpUnless(queue_.wait(timeout) == ZE_RESULT_SUCCESS, "zesim could not wait for the work before it.");
  for (const SharedCommand& command : commands) {
    giveUpUnless(command->as<Unfollowed>() == nullptr, "It has a command that zesim could not follow.");
    if (const auto* signal = command->as<SignalEvent>()) signalled_.insert(signal->event.get());
    const auto* wait = command->as<WaitForEvent>();
    if (wait == nullptr || signalled_.contains(wait->event.get())) continue;
    // The event may have been destroyed since the list was recorded.
    auto* handle = static_cast<ze_event_handle_t>(wait->event->realHandle);
    giveUpUnless(handle != nullptr && !process().handles.wasDestroyed(handle) &&
                     real().zeEventHostSynchronize(handle, std::min(timeout, kPatience)) == ZE_RESULT_SUCCESS,
                 "An event that it waits for was not signalled in time.");
  }
  canStart_ = true;
}

ze_result_t Shadow::sendAndCompare(const Mirroring& mirrored, const std::function<ze_result_t()>& send) {
  Commands commands;
  for (const auto& submitted : mirrored.submitted)
    commands.insert(commands.end(), submitted.commands.begin(), submitted.commands.end());
  const int64_t computations = std::ranges::count_if(commands, &Command::computes);
  if (computations == 0) {
    const ze_result_t result = send();
    // Whether a later write has the same values can be told only once these are in memory.
    if (result == ZE_RESULT_SUCCESS && canStart_) queue_.wait(UINT64_MAX);
    return result;
  }
  std::optional<ze_result_t> sent;
  try {
    for (const auto& submitted : mirrored.submitted) {
      giveUpUnless(submitted.job->isFinished(), "It was submitted before the signal that it waits for.");
      giveUpUnless(!submitted.job->releasesOthers,
                   "An earlier job waits for its signal, and may then use its memory at once.");
    }
    beforeDevice(commands);
    if (sent = send(); sent != ZE_RESULT_SUCCESS) return *sent;
    const ze_result_t ending = queue_.wait(UINT64_MAX);
    giveUpUnless(ending == ZE_RESULT_SUCCESS, "Its wait gave {}.", abi::resultName(ending));
    afterDevice(commands);
  } catch (...) {
    const Refusal reason = currentRefusal();
    if (!sent) sent = send();
    if (sent != ZE_RESULT_SUCCESS) return *sent;
    sentUncompared();
    count(Stat::NotShadowed, computations);
    report(Rule::NotShadowed, "A job ran on the device, but was not compared. {}", reason.what());
  }
  return *sent;
}

}  // namespace zesim::sim

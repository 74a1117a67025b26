#include "sim/gpu/forward/shadow.h"

#include "sim/checks/comparison.h"
#include "sim/core/findings/findings.h"
#include "sim/driver/objects/driver.h"
#include "sim/gpu/forward/rehearsal.h"

namespace zesim::sim {
namespace {

// Such a kernel may be waiting for this very thread, so from then on no wait for earlier work may be endless.
constinit std::atomic<bool> hasSentUnknownKernels = false;

class KernelShadow final : public Shadow {
 public:
  explicit KernelShadow(RealQueue queue) : Shadow(std::move(queue)), rehearsal_(context()) {}

  Rehearse rehearsal() override {
    return [this](Commands& commands) {
      try {
        if (obstacle_.empty()) return play(commands);
      } catch (...) {
        obstacle_ = currentRefusal().what();
      }
      return true;
    };
  }

 private:
  void sentUncompared() override { hasSentUnknownKernels = true; }

  // Copies and fills are played too, since their values decide what is a hazard.
  bool play(Commands& commands) {
    if (std::ranges::none_of(commands, &Command::isWork)) return true;
    constexpr uint64_t kPatience = 1'000'000'000;
    waitForProducers(commands, hasSentUnknownKernels ? kPatience : UINT64_MAX);
    for (SharedCommand& command : commands) {
      if (!command->isWork()) continue;
      std::optional<Completion> completion = rehearsal_.play(command);
      if (!completion) {
        obstacle_ = "Another list of its submission was withheld.";
        return false;
      }
      const auto played = std::make_shared<Command>(*command);
      played->rehearsed = std::make_shared<Completion>(std::move(*completion));
      command = played;
    }
    return true;
  }

  void beforeDevice(const Commands& commands) override {
    giveUpUnless(obstacle_.empty(), "{} From there on, its kernels were not checked either.", obstacle_);
    giveUpUnless(std::ranges::count_if(commands, &Command::isWork) == std::ssize(rehearsal_.played()),
                 "It was submitted before the signal that it waits for.");
  }

  void afterDevice(const Commands& /*commands*/) override {
    compareWithDevice(keepLastWrites());
    for (const Rehearsal::Played& each : rehearsal_.played()) {
      if (each.command->as<LaunchKernel>() == nullptr) continue;
      count(each.doubt.empty() ? Stat::Shadowed : Stat::NotShadowed);
      if (!each.doubt.empty())
        report(Rule::NotShadowed, "Not all results of {} were compared: {}.", *each.command->title,
               each.doubt);
    }
  }

  // Memory shows only the last write to each byte, so outputs lose the others. Returns all that was written.
  ByteSet keepLastWrites() {
    std::vector<Rehearsal::Played>& played = rehearsal_.played();
    ByteSet later;
    std::for_each(played.rbegin(), played.rend(), [&](Rehearsal::Played& each) {
      if (each.doubt.empty() && each.written.meets(later)) each.doubt = "its job overwrites some of them";
      for (KernelOutput& output : each.outputs) {
        output.bytes = output.bytes.without(later);
        later = later.with(output.bytes);
      }
      later = later.with(each.written);
    });
    return later;
  }

  void compareWithDevice(const ByteSet& written) {
    ShadowMemory device(context());
    // After one difference, the later kernels have other inputs.
    bool agrees = true;
    for (Rehearsal::Played& each : rehearsal_.played()) {
      if (!agrees) each.doubt = "an earlier result of its job differed";
      for (const KernelOutput& output : each.outputs) {
        agrees = agrees && compareKernelOutput(*each.command, output, device.gather(output.bytes),
                                               rehearsal_.memory().gather(output.bytes),
                                               each.rounds ? machine().settings.tolerance : 0);
      }
    }
    if (const ByteSet around = rehearsal_.memory().writtenPieces().without(written); agrees)
      compareAroundKernels(device.gather(around), rehearsal_.memory().gather(around));
  }

  Rehearsal rehearsal_;
  std::string obstacle_;
};

}  // namespace

std::unique_ptr<Shadow> makeKernelShadow(RealQueue queue) {
  return std::make_unique<KernelShadow>(std::move(queue));
}

}  // namespace zesim::sim

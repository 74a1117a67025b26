#pragma once

#include "sim/checks/comparison.h"
#include "sim/gpu/forward/shadow_memory.h"
#include "sim/jit/run/violations.h"

namespace zesim::sim {

// Plays the commands of one submission on a copy of the real memory, before the device gets them.
class Rehearsal {
 public:
  explicit Rehearsal(const Context& context) : context_(context), memory_(context) {}

  // Reports what a kernel does wrong, and gives nothing if that could harm the machine. Throws a Refusal if
  // the simulator cannot know what the device would do.
  std::optional<Completion> play(const SharedCommand& command);

  struct Played {
    SharedCommand command;
    ByteSet written;
    std::vector<KernelOutput> outputs;  // to compare, floats first
    bool rounds = false;                // it, or a kernel before it
    std::string_view doubt;             // why not all can be compared
  };
  std::vector<Played>& played() { return played_; }
  ShadowMemory& memory() { return memory_; }

 private:
  Completion playTransfer(const Command& command);
  std::optional<Completion> playKernel(Played& played);
  jit::Violations runKernel(const Command& command, jit::Footprint& footprint, Completion& completion);
  jit::Window redirect(const jit::Program& program, jit::Extent access, bool writes);
  [[nodiscard]] bool mayBeKnownToTheDevice(uint64_t address) const;

  const Context& context_;
  ShadowMemory memory_;
  std::vector<Played> played_;
  ByteSet undetermined_;  // where the device may rightly have other values
};

}  // namespace zesim::sim

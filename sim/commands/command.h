#pragma once

#include <variant>

#include "sim/commands/allocation.h"
#include "sim/commands/graph_signature.h"

// A command is a value that says what is to be done, and which memory that touches. The checks read it, the
// scheduler orders it, and a back end carries it out.
namespace zesim::sim {

enum class Mode {
  Read,
  Write,
  AtomicRead,
  AtomicWrite,
  Unknown,  // of a kernel's argument: any byte of the allocation, in any way
};
constexpr bool writes(Mode mode) { return mode == Mode::Write || mode == Mode::AtomicWrite; }

struct Access {
  std::shared_ptr<Allocation> allocation;
  View view;  // as the device would step through memory. Until it is checked, it may leave the allocation
  Mode mode;
  std::string_view role;  // "source", "input 'x'". It lives as long as the command

  // The offset in the allocation after the view's last byte, if it had these strides.
  [[nodiscard]] __int128 endWith(const Dims& strides) const;
  [[nodiscard]] bool fitsWith(const Dims& strides) const {
    return endWith(strides) <= allocation->size + allocation->mappedAfter;
  }
  [[nodiscard]] bool fits() const { return fitsWith(view.strides); }
};

// The accesses of a copy are its destination and its source, of one shape.
struct Copy {};
// On the GPU, whose driver checks nothing of the regions. These are their depth, height and width.
struct CopyRegion {
  std::array<uint32_t, 3> to;
  std::array<uint32_t, 3> from;
};
struct Fill {
  std::vector<std::byte> pattern;
};

// The scheduler's side of an event.
struct EventSlot;

// The time now, or with an event, when the command that signalled it began and ended.
struct WriteTimestamp {
  std::shared_ptr<EventSlot> event;
};

// What only a back end looks into.
struct GraphPayload;
struct KernelPayload;

// It has one access for each argument.
struct RunGraph {
  // As the program gave them, before the driver wraps or ignores them.
  struct GivenStrides {
    Dims strides;  // outermost first. Empty if it gave none
    bool areStale = false;
    bool areOfNibbles = false;
  };
  std::shared_ptr<const GraphSignature> signature;
  std::vector<GivenStrides> given;
  std::shared_ptr<const GraphPayload> payload;
};

// It has one access for each argument that points into an allocation.
struct LaunchKernel {
  ze_kernel_indirect_access_flags_t indirectAccess;
  bool hasGroups;
  std::shared_ptr<const KernelPayload> payload;
};

struct SignalEvent {
  std::shared_ptr<EventSlot> event;
  bool coversList;  // else only the command before it, as whose parameter it was given
};
struct ResetEvent {
  std::shared_ptr<EventSlot> event;
};
struct WaitForEvent {
  std::shared_ptr<EventSlot> event;
};
// Follows all earlier commands of its queue. A barrier with a wait list is only its waits.
struct Barrier {};
struct Nothing {};
// What a real driver took, and zesim could not follow. It may touch any memory.
struct Unfollowed {};

using Operation = std::variant<Nothing, Unfollowed, Barrier, SignalEvent, ResetEvent, WaitForEvent, Copy,
                               CopyRegion, Fill, WriteTimestamp, RunGraph, LaunchKernel>;

struct Completion;

struct Command {
  Operation operation;
  std::vector<Access> accesses;
  // "a copy", "kernel 'sum'". Null if the command only orders others.
  std::shared_ptr<const std::string> title;
  std::string_view call;  // that appended it
  // Of one submission to a real device: what the command did when it was tried on a copy of the memory.
  std::shared_ptr<Completion> rehearsed;

  [[nodiscard]] bool isWork() const { return title != nullptr; }
  [[nodiscard]] bool computes() const { return as<RunGraph>() != nullptr || as<LaunchKernel>() != nullptr; }
  // Null if the operation is another.
  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&operation);
  }
};
using SharedCommand = std::shared_ptr<const Command>;

// `graph` is a RunGraph.
inline const GraphSignature::Argument& argumentOf(const Command& graph, size_t index) {
  return graph.as<RunGraph>()->signature->arguments[index];
}

inline SharedCommand makeControl(Operation operation) {
  return std::make_shared<Command>(Command{std::move(operation)});
}

}  // namespace zesim::sim

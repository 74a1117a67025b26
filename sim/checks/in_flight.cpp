// Inputs that change between a command's start and its end.
#include "sim/checks/checks.h"
#include "sim/core/findings/findings.h"
#include "sim/core/tensor/snapshot.h"

namespace zesim::sim {
namespace {

// By access. Whole copies rather than hashes, so that the changed element can be named.
struct Inputs {
  std::vector<Snapshot> snapshots;
};

// The index of the element that holds the byte.
Dims indexOf(const View& view, uintptr_t address) {
  int64_t rest = static_cast<int64_t>(address - reinterpret_cast<uintptr_t>(view.data)) / sizeOf(view.type);
  Dims axes = Dims::iota(view.rank());
  std::ranges::stable_sort(axes, std::greater(), [&](int64_t axis) { return view.strides[axis]; });
  Dims index = Dims::filled(view.rank(), 0);
  for (const int64_t axis : axes) {
    if (view.strides[axis] > 0) index[axis] = std::min(rest / view.strides[axis], view.shape[axis] - 1);
    rest -= index[axis] * view.strides[axis];
  }
  return index;
}

void reportChange(const Command& command, size_t index, uintptr_t address) {
  const Access& access = command.accesses[index];
  const auto* graph = command.as<RunGraph>();
  const auto* argument = graph == nullptr ? nullptr : &graph->signature->arguments[index];
  report(Rule::InputChangedInFlight,
         "{} of {} changed while the job was in flight, first at {}. Wait for the job before writing to it, "
         "or give each job a buffer of its own.",
         argument != nullptr ? argument->description : fmt::format("The {}", access.role), *command.title,
         argument != nullptr && !isPacked(argument->element)
             ? fmt::format("element {}", indexOf(access.view, address))
             : fmt::format("byte {}", address - reinterpret_cast<uintptr_t>(access.view.data)));
}

class InFlightCheck final : public Check {
 public:
  bool begin(Step& step) override {
    for (const Access& access : step.command->accesses) {
      Snapshot& snapshot = step.note<Inputs>().snapshots.emplace_back();
      if (access.mode != Mode::Read) continue;
      for (const ByteRange& range : ByteSet(access.view)) snapshot.save(range);
    }
    return true;
  }

  bool prepare(Step& step) override {
    const Inputs* inputs = step.findNote<Inputs>();
    for (size_t i = 0; inputs != nullptr && i < inputs->snapshots.size(); ++i) {
      if (const auto address = inputs->snapshots[i].firstChange()) reportChange(*step.command, i, *address);
    }
    return true;
  }
};

}  // namespace

std::unique_ptr<Check> makeInFlightCheck() { return std::make_unique<InFlightCheck>(); }

}  // namespace zesim::sim

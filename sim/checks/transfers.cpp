// What Intel's drivers overlook in copies, fills and timestamps: they look only at where each starts.
#include <fmt/ranges.h>

#include "sim/checks/checks.h"
#include "sim/core/findings/findings.h"
#include "sim/core/tensor/overlap.h"

namespace zesim::sim {
namespace {

bool checkReach(const Command& command, const Access& access) {
  if (access.fits()) return true;
  const Allocation& allocation = *access.allocation;
  const size_t offset = allocation.offsetOf(access.view.data);
  report(Rule::CopyOutsideAllocation,
         "{}: The {} of {} takes {} bytes from offset {} of a {}-byte allocation, where at most {} fit. {}",
         command.call, access.role, *command.title, access.endWith(access.view.strides) - offset, offset,
         allocation.size, allocation.bytesFrom(access.view.data), kJobNotRun);
  return false;
}

// Its view has slices, rows and bytes.
void checkPitches(const Command& command, const Access& side) {
  const View& view = side.view;
  const auto complain = [&](std::string_view part, int64_t bytes, int64_t pitch) {
    report(Rule::BadRegionCopy,
           "{}: The {}'s {} have {} bytes, but lie {} apart. Widths and pitches count bytes.", command.call,
           side.role, part, bytes, pitch);
  };
  const int64_t sliceBytes = (view.shape[1] - 1) * view.strides[1] + view.shape[2];
  if (view.shape[1] > 1 && view.strides[1] < view.shape[2])
    return complain("rows", view.shape[2], view.strides[1]);
  if (view.shape[0] > 1 && view.strides[0] < sliceBytes) complain("slices", sliceBytes, view.strides[0]);
}

class TransferCheck final : public Check {
 public:
  bool admit(const Command& command, std::string_view /*call*/) override {
    if (command.computes()) return true;
    const auto* region = command.as<CopyRegion>();
    if (region != nullptr && region->to != region->from) {
      report(Rule::BadRegionCopy,
             "{}: The source's depth, height and width are [{}], but the destination's [{}]. The source's "
             "are used.",
             command.call, fmt::join(region->from, ", "), fmt::join(region->to, ", "));
    }
    bool allFit = true;
    for (const Access& access : command.accesses) allFit &= checkReach(command, access);
    if (region == nullptr || !allFit || command.accesses.empty()) return allFit;
    for (const Access& side : command.accesses) checkPitches(command, side);
    if (shareBytes(command.accesses[0].view, command.accesses[1].view))
      report(Rule::BadRegionCopy, "{}: The source and the destination overlap.", command.call);
    return true;
  }
};

}  // namespace

std::unique_ptr<Check> makeTransferCheck() { return std::make_unique<TransferCheck>(); }

}  // namespace zesim::sim

#include "sim/gpu/memory/declared_views.h"

#include <bit>

#include "sim/core/system/fork_safe_mutex.h"
#include "sim/driver/calls/entry.h"
#include "sim/driver/calls/process.h"

namespace zesim::sim {
namespace {

struct Declaration {
  std::optional<RowView> rows;  // nothing for an empty array
  int64_t offset = 0;
  std::vector<jit::Axis> planes;
  // If zesim knew it then. A later allocation at that address has no view.
  std::optional<std::weak_ptr<Allocation>> memory;
};

struct Declarations {
  ForkSafeMutex mutex;
  std::multimap<uint64_t, Declaration> byAddress;  // the latest last
};

// Never destroyed, since calls may come from exit handlers.
Declarations& declarations() {
  static auto& all = *new Declarations;
  return all;
}

void refuseView(bool isValid, std::string_view cause) {
  if (!isValid)
    throw Refusal(ZE_RESULT_ERROR_INVALID_ARGUMENT, Rule::BadSetting,
                  fmt::format("The view was not declared: {}.", cause));
}

// From the shortest stride to the longest. Axes that overlap count as all the bytes from their first to their
// last.
Declaration arrange(std::span<const uint64_t> counts, const int64_t* strides, uint64_t elementBytes) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 48U;
  if (elementBytes == 0 || std::ranges::count(counts, 0) > 0) return {};
  Declaration view;
  std::vector<jit::Axis> axes;
  refuseView(elementBytes <= kMostBytes, "it is larger than any memory");
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 1 || strides[i] == 0) continue;
    const auto stride = static_cast<uint64_t>(strides[i]);
    const jit::Axis& axis = axes.emplace_back(jit::Axis{counts[i], strides[i] < 0 ? -stride : stride});
    refuseView(axis.count <= kMostBytes / axis.stride, "it is larger than any memory");
    if (strides[i] < 0) view.offset += static_cast<int64_t>(axis.count - 1) * strides[i];
  }
  std::ranges::sort(axes, {}, &jit::Axis::stride);
  uint64_t rowBytes = elementBytes;
  uint64_t extent = elementBytes;
  for (const jit::Axis& axis : axes) {
    const bool isDense = view.planes.empty() ? axis.stride <= extent : axis.stride < extent;
    extent += (axis.count - 1) * axis.stride;
    if (isDense) {
      view.planes.clear();
      rowBytes = extent;
    } else if (!view.planes.empty() && axis.stride == view.planes.back().count * view.planes.back().stride) {
      view.planes.back().count *= axis.count;
    } else {
      view.planes.push_back(axis);
    }
  }
  view.rows = view.planes.empty() ? RowView{rowBytes, rowBytes, 1}
                                  : RowView{rowBytes, view.planes[0].stride, view.planes[0].count};
  if (!view.planes.empty()) view.planes.erase(view.planes.begin());
  return view;
}

namespace entry {

// The strides count bytes. `first` is the element whose indices are all 0.
void zesimDeclareArray(const void* first, uint32_t rank, const uint64_t* counts, const int64_t* strides,
                       uint64_t elementBytes) {
  constexpr uint32_t kHighestRank = 64;
  refuseView(rank == 0 || (rank <= kHighestRank && counts != nullptr && strides != nullptr),
             "it has too many axes, or lacks their lengths or strides");
  Declaration view = arrange({counts, rank}, strides, elementBytes);
  if (const auto found = process().memory.find(first); !found.empty()) view.memory = found[0].allocation;
  const std::scoped_lock lock(declarations().mutex);
  declarations().byAddress.emplace(std::bit_cast<uint64_t>(first), std::move(view));
}

void zesimDeclareRows(const void* first, uint64_t rows, uint64_t rowBytes, uint64_t pitch) {
  refuseView(rows <= 1 || rowBytes <= pitch,
             fmt::format("a row of {} bytes does not fit a pitch of {}. Both count bytes", rowBytes, pitch));
  const auto stride = static_cast<int64_t>(pitch);
  zesimDeclareArray(first, 1, &rows, &stride, rowBytes);
}

// An earlier one at that address holds again.
void zesimForgetView(const void* first) {
  const std::scoped_lock lock(declarations().mutex);
  const auto [begin, end] = declarations().byAddress.equal_range(std::bit_cast<uint64_t>(first));
  if (begin != end) declarations().byAddress.erase(std::prev(end));
}

}  // namespace entry
}  // namespace

void bindDeclaredView(jit::Argument& pointer, const std::shared_ptr<Allocation>& allocation) {
  const std::scoped_lock lock(declarations().mutex);
  const auto [begin, end] = declarations().byAddress.equal_range(pointer.address());
  if (begin == end) return;
  const Declaration& view = std::prev(end)->second;
  if ((view.memory && view.memory->lock() != allocation) ||
      !pointer.allocation.holds(pointer.address() + view.offset, 1))
    return;
  pointer.view = view.rows;
  pointer.isViewedByAddress = true;
  pointer.viewOffset = view.offset;
  pointer.planes = view.planes;
}

}  // namespace zesim::sim

// Exported by name, so that finding them takes no call that --fault would count.
extern "C" {
[[gnu::visibility("default")]] ze_result_t zesimDeclareArray(const void* first, uint32_t rank,
                                                             const uint64_t* counts, const int64_t* strides,
                                                             uint64_t elementBytes) {
  namespace entry = zesim::sim::entry;
  return (ZESIM_GUARDED(zesimDeclareArray))(first, rank, counts, strides, elementBytes);
}

[[gnu::visibility("default")]] ze_result_t zesimDeclareRows(const void* first, uint64_t rows,
                                                            uint64_t rowBytes, uint64_t pitch) {
  namespace entry = zesim::sim::entry;
  return (ZESIM_GUARDED(zesimDeclareRows))(first, rows, rowBytes, pitch);
}

[[gnu::visibility("default")]] ze_result_t zesimForgetView(const void* first) {
  namespace entry = zesim::sim::entry;
  return (ZESIM_GUARDED(zesimForgetView))(first);
}
}

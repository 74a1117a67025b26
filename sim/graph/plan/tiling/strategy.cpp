#include "sim/graph/plan/tiling/strategy.h"

namespace zesim::sim {
namespace {

using enum Strategy;

// Bounds the search, and the size of a plan.
constexpr int64_t kMostPieces = 8192;

// The whole layer as one piece, if the op allows the strategy and its shape is large enough.
std::optional<Piece> tryWhole(const Splitter& splitter, Strategy strategy) {
  if (std::ranges::count(splitter.form().strategies, strategy) == 0 || splitter.roundsOf(strategy) == 0)
    return std::nullopt;
  return splitter.split(strategy, Box::whole(splitter.shape()));
}

// Where Intel's compiler asks its cost model, zesim takes height if the whole layer then fits, or if a
// neighbour must be split so. Otherwise it takes what needs less memory.
std::optional<Strategy> chooseForDpu(const Splitter& splitter, const Neighbours& neighbours) {
  const auto byHeight = tryWhole(splitter, OverHeight);
  const auto byKernel = tryWhole(splitter, OverKernel);
  if (!byHeight || !byKernel || std::ssize(byKernel->segments) < splitter.clusters()) return std::nullopt;
  if (byHeight->bytes <= splitter.budget()) return OverHeight;
  if (byKernel->bytes <= splitter.budget()) return OverKernel;
  return byKernel->bytes < byHeight->bytes && !neighbours.includeDepthToSpace ? OverKernel : OverHeight;
}

class PieceSearch {
 public:
  PieceSearch(const Splitter& splitter, Strategy strategy)
      : splitter_(splitter),
        strategy_(strategy),
        shape_(splitter.shape()),
        alignment_(splitter.alignment()),
        counts_(Dims::filled(shape_.size(), 1)) {}

  std::vector<Piece> search() {
    const Dims& axes = splitter_.form().pieceAxes;
    size_t used = 0;
    bool found = fits();
    while (!found && used < axes.size()) found = raise(axes[used++]);
    // An earlier axis that was cut as far as it goes may need fewer cuts, now that a later one is cut too.
    for (size_t i = 0; found && i + 1 < used; ++i) raise(axes[i]);
    return found ? std::move(pieces_) : std::vector<Piece>();
  }

 private:
  // Finds the lowest count on this axis that fits. Failing that, leaves the highest legal one.
  bool raise(size_t axis) {
    const int64_t most = splitter_.form().axisOf(strategy_) == axis ? splitter_.roundsOf(strategy_)
                                                                    : ceilDiv(shape_[axis], alignment_[axis]);
    for (int64_t count = 1; count <= std::min(most, kMostPieces); ++count) {
      if (alignment_[axis] > 1 && !splitAxis(shape_[axis], count, alignment_[axis], false)) continue;
      counts_[axis] = count;
      if (fits()) return true;
    }
    return false;
  }

  bool fits() {
    // No piece is larger than the first, so if that does not fit, the others need not be listed.
    Box first = Box::whole(shape_);
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      first.shape[axis] =
          std::min(shape_[axis], roundUp(ceilDiv(shape_[axis], counts_[axis]), alignment_[axis]));
    }
    if (counts_.product() > kMostPieces || !add(first)) return false;
    pieces_.clear();
    const auto boxes = cutIntoPieces(shape_, counts_, alignment_);
    return boxes && std::ranges::all_of(*boxes, [this](const Box& box) { return add(box); });
  }

  bool add(const Box& box) {
    auto piece = splitter_.split(strategy_, box);
    if (!piece || piece->bytes > splitter_.budget()) return false;
    pieces_.push_back(std::move(*piece));
    return true;
  }

  const Splitter& splitter_;
  Strategy strategy_;
  Dims shape_;
  Dims alignment_;
  Dims counts_;
  std::vector<Piece> pieces_;
};

}  // namespace

Strategy chooseStrategy(const Splitter& splitter, const Neighbours& neighbours) {
  const LayerForm& form = splitter.form();
  if (splitter.clusters() == 1) return form.strategies.empty() ? None : Clustering;
  if (form.onDpu()) {
    if (const auto chosen = chooseForDpu(splitter, neighbours)) return *chosen;
  } else if (form.family == LayerForm::Family::Shave) {
    const bool byHeight = neighbours.includeDepthToSpace || splitsHeight(neighbours.producer);
    const Strategy inherited = byHeight ? OverHeight : neighbours.producer;
    if (inherited != Clustering && tryWhole(splitter, inherited)) return inherited;
  }
  const auto first = std::ranges::find_if(
      form.strategies, [&](Strategy strategy) { return tryWhole(splitter, strategy).has_value(); });
  return first == form.strategies.end() ? None : *first;
}

std::vector<Piece> findPieces(const Splitter& splitter, Strategy strategy) {
  return PieceSearch(splitter, strategy).search();
}

}  // namespace zesim::sim

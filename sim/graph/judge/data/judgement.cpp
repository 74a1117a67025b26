#include "sim/graph/judge/data/judgement.h"

#include <array>

namespace zesim::sim {
namespace {

// Shapes and the compiler's own numbering change when a model is cut down.
std::string gistOf(const Judgement& judgement) {
  constexpr size_t kEnough = 120;
  std::string gist = judgement.phrase.substr(0, judgement.phrase.find('\n'));
  if (const size_t name = gist.find(judgement.layer); name != std::string::npos)
    gist.erase(name, judgement.layer.size());
  std::erase_if(gist,
                [](char c) { return std::string_view("0123456789x, ").find(c) != std::string_view::npos; });
  return gist.substr(0, kEnough);
}

}  // namespace

bool Judgement::isLike(const Judgement& other) const {
  return outcome == other.outcome && gistOf(*this) == gistOf(other);
}

std::string_view nameOf(Judgement::Outcome outcome) {
  return std::array{"accepted", "refused", "crashed", "hung"}[static_cast<size_t>(outcome)];
}

}  // namespace zesim::sim

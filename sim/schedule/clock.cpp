#include "sim/schedule/clock.h"

#include <algorithm>
#include <array>

namespace zesim::sim {

// A binary tree with strand 0 at its root. Strand n lies in child (n - 1) % 2, as its strand (n - 1) / 2.
struct Clock::Node {
  uint64_t tick = 0;
  std::array<std::shared_ptr<const Node>, 2> children;
  mutable bool isAbsorbed = false;  // by the host's clock, with all below it
};

namespace {

using Tree = std::shared_ptr<const Clock::Node>;

Tree raised(const Tree& tree, uint32_t strand, uint64_t tick) {
  auto node = tree ? std::make_shared<Clock::Node>(Clock::Node{tree->tick, tree->children})
                   : std::make_shared<Clock::Node>();
  if (strand == 0) {
    node->tick = std::max(node->tick, tick);
  } else {
    Tree& child = node->children[(strand - 1) % 2];
    child = raised(child, (strand - 1) / 2, tick);
  }
  return node;
}

Tree joined(const Tree& own, const Tree& other) {
  if (!other || other == own || other->isAbsorbed) return own;
  if (!own) return other;
  Clock::Node both{
      std::max(own->tick, other->tick),
      {joined(own->children[0], other->children[0]), joined(own->children[1], other->children[1])}};
  // Taking the other's node where they agree lets the next join of the two stop here.
  for (const Tree* same : {&other, &own}) {
    if ((*same)->tick == both.tick && (*same)->children == both.children) return *same;
  }
  return std::make_shared<Clock::Node>(std::move(both));
}

void markAbsorbed(const Tree& tree) {
  if (!tree || tree->isAbsorbed) return;
  tree->isAbsorbed = true;
  for (const Tree& child : tree->children) markAbsorbed(child);
}

}  // namespace

bool Clock::covers(Stamp stamp) const {
  const Node* node = root_.get();
  for (uint32_t strand = stamp.strand; node != nullptr && strand > 0; strand = (strand - 1) / 2)
    node = node->children[(strand - 1) % 2].get();
  return node != nullptr && node->tick >= stamp.tick;
}

Clock Clock::with(Stamp stamp) const {
  Clock later;
  later.root_ = stamp.tick == 0 ? root_ : raised(root_, stamp.strand, stamp.tick);
  return later;
}

void Clock::join(const Clock& other) { root_ = joined(root_, other.root_); }

void Clock::absorb(const Clock& other) {
  join(other);
  markAbsorbed(other.root_);
}

}  // namespace zesim::sim

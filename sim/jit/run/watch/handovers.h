#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <queue>
#include <unordered_map>
#include <vector>

namespace zesim::sim::jit {

// Names a work-item, a sub-group or a group.
using Party = uint64_t;

// What work-items have learnt of each other's accesses through atomics. Vector clocks would have an entry for
// each of a million work-items, so this is a graph of releases, which is searched only for accesses that
// clash.
class Handovers {
 public:
  // A release, with all that led to it. 0 is none.
  using Node = uint32_t;
  // All that the party did before that time.
  struct Past {
    Party party;
    uint64_t time;
  };
  // Of a work-item, its sub-group and its group.
  using Pasts = std::array<Past, 3>;

  Node release(const Pasts& pasts, Node known);
  Node join(Node first, Node second);
  // Whether it leads back to a release that followed an access, which any of these describes.
  // Gives nothing if the launch has become too large to tell.
  std::optional<bool> covers(Node known, const Pasts& access);

  [[nodiscard]] bool empty() const { return links_.size() == 1; }

 private:
  struct Link {
    uint64_t time;  // of the latest release in it
    std::array<Node, 2> before;
    uint32_t release;  // in `releases_`, from 1
    uint32_t search;   // the latest that reached it
  };
  Node add(const Link& link);
  void reach(Node node);

  std::vector<Link> links_{1};
  std::vector<Pasts> releases_;
  bool isFull_ = false;
  // The search from `root_`, as far as it has had to go.
  Node root_ = 0;
  std::priority_queue<std::pair<uint64_t, Node>> frontier_;
  std::unordered_map<Party, uint64_t> learnt_;
  uint32_t search_ = 0;
  int64_t stepsLeft_ = 100'000'000;
};

}  // namespace zesim::sim::jit

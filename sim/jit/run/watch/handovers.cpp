#include "sim/jit/run/watch/handovers.h"

#include <algorithm>

namespace zesim::sim::jit {

Handovers::Node Handovers::add(const Link& link) {
  constexpr size_t kMostLinks = 4'000'000;
  isFull_ = links_.size() == kMostLinks;
  if (!isFull_) links_.push_back(link);
  return links_.size() - 1;
}

Handovers::Node Handovers::release(const Pasts& pasts, Node known) {
  if (!isFull_) releases_.push_back(pasts);
  return add({pasts[0].time, {known, 0}, static_cast<uint32_t>(releases_.size()), 0});
}

Handovers::Node Handovers::join(Node first, Node second) {
  const auto [older, newer] = std::minmax(first, second);
  // A loop that polls would else add one in each round.
  if (older == 0 || older == newer || std::ranges::count(links_[newer].before, older) > 0) return newer;
  return add({std::max(links_[first].time, links_[second].time), {first, second}, 0, 0});
}

void Handovers::reach(Node node) {
  if (node == 0 || links_[node].search == search_) return;
  links_[node].search = search_;
  frontier_.emplace(links_[node].time, node);
}

std::optional<bool> Handovers::covers(Node known, const Pasts& access) {
  if (known == 0) return false;
  if (isFull_) return std::nullopt;
  if (known != root_) {
    root_ = known;
    ++search_;
    frontier_ = {};
    learnt_ = decltype(learnt_)();
    reach(known);
  }
  const auto isLearnt = [&](const Past& past) {
    const auto found = learnt_.find(past.party);
    return found != learnt_.end() && found->second > past.time;
  };
  while (std::ranges::none_of(access, isLearnt)) {
    if (frontier_.empty() || frontier_.top().first <= access[0].time) return false;
    if (--stepsLeft_ < 0) return std::nullopt;
    const Link& link = links_[frontier_.top().second];
    frontier_.pop();
    for (const Node before : link.before) reach(before);
    if (link.release == 0) continue;
    for (const auto& [party, time] : releases_[link.release - 1])
      learnt_[party] = std::max(learnt_[party], time);
  }
  return true;
}

}  // namespace zesim::sim::jit

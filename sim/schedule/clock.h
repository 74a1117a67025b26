#pragma once

#include <cstdint>
#include <memory>

// Happens-before, as vector clocks. Commands are laid on strands: each command on a strand follows the one
// before it there, so a clock needs only one number for each strand.
namespace zesim::sim {

struct Stamp {
  uint32_t strand = 0;
  uint64_t tick = 0;  // from 1
};

// The commands that are known to have ended. Clocks share their parts and never change, so a copy is free,
// and a join costs only as much as the two differ.
class Clock {
 public:
  Clock() = default;

  [[nodiscard]] bool covers(Stamp stamp) const;
  [[nodiscard]] Clock with(Stamp stamp) const;
  // May leave out what the host's clock has absorbed, since every later command follows that anyway.
  void join(const Clock& other);
  // For the host's clock alone.
  void absorb(const Clock& other);

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

// A command's place in the order.
struct Moment {
  Stamp stamp;
  Clock before;  // by barriers and events
  Clock host;    // what the program had waited for
  // Its place in a queue whose device keeps an order that is not promised. The tick is 0 on other queues.
  Stamp inQueue;

  [[nodiscard]] bool follows(Stamp other) const { return before.covers(other) || host.covers(other); }
  [[nodiscard]] bool followsInPractice(const Moment& other) const {
    if (other.inQueue.tick == 0) return false;
    return follows(other.inQueue) ||
           (inQueue.strand == other.inQueue.strand && inQueue.tick > other.inQueue.tick);
  }
};

}  // namespace zesim::sim

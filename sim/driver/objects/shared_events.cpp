#include "sim/driver/objects/shared_events.h"

#include <sys/mman.h>
#include <unistd.h>

#include "sim/core/system/quiet_thread.h"
#include "sim/driver/calls/process.h"

namespace zesim::sim {

SharedEvents::SharedEvents(std::shared_ptr<const File> file, uint32_t count)
    : file_(std::move(file)), count_(count), maker_(getpid()) {
  void* pages = mmap(nullptr, count, PROT_READ | PROT_WRITE, MAP_SHARED, file_->descriptor(), 0);
  file_->check(pages != MAP_FAILED);
  states_.reset(static_cast<uint8_t*>(pages), [count](uint8_t* start) { munmap(start, count); });
}

void SharedEvents::start() {
  if (isWatching_.exchange(true)) return;
  exchange();
  watcher_ = startWithoutSignals([this] {
    for (; isWatching_; std::this_thread::sleep_for(std::chrono::microseconds(500))) exchange();
  });
}

void SharedEvents::stop() {
  exchange();
  if (!isWatching_.exchange(false)) return;
  if (getpid() == maker_) return watcher_.join();
  // A forked child lacks the thread, and destroying its handle would end the process.
  std::construct_at(&watcher_);
}

void SharedEvents::place(uint32_t index, std::shared_ptr<EventSlot> event) {
  if (getpid() != maker_) return;
  exchange();
  const std::scoped_lock lock(mutex_);
  events_.erase(index);
  if (event) events_[index] = {std::move(event)};
}

void SharedEvents::exchange() {
  if (!isWatching_ || getpid() != maker_) return;
  const std::scoped_lock lock(mutex_);
  for (auto& [index, watched] : events_) {
    const std::atomic_ref state(states_.get()[index]);
    const bool here = scheduler().query(*watched.event) == EventStatus::Signalled;
    if (here != watched.wasSignalled) {
      state = watched.wasSignalled = here;
    } else if (const bool there = state != 0; there != here) {
      scheduler().set(*watched.event, watched.wasSignalled = there);
    }
  }
}

}  // namespace zesim::sim

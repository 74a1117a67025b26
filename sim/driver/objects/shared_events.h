#pragma once

#include <map>
#include <thread>

#include "sim/driver/objects/ipc_handle.h"
#include "sim/schedule/lane.h"

namespace zesim::sim {

// Keeps the events of a pool in step with those of other processes, through a byte for each in a shared file.
// Once there may be another process, a thread watches both sides. That also sets going the jobs that signal
// them, which nobody here may wait for.
class SharedEvents {
 public:
  SharedEvents(std::shared_ptr<const File> file, uint32_t count);
  SharedEvents(const SharedEvents&) = delete;
  SharedEvents& operator=(const SharedEvents&) = delete;
  ~SharedEvents() { stop(); }

  void writeHandle(IpcHandle::Bytes& out) const {
    IpcHandle::write(out, IpcHandle::Kind::Events, *file_, count_);
  }
  void start();
  void stop();
  // With null, the event at that index has gone.
  void place(uint32_t index, std::shared_ptr<EventSlot> event);
  void exchange();

 private:
  struct Watched {
    std::shared_ptr<EventSlot> event;
    bool wasSignalled = false;  // on both sides, when they were last compared
  };

  std::shared_ptr<const File> file_;
  uint32_t count_;
  std::shared_ptr<uint8_t> states_;
  int maker_;  // a forked child has no watcher
  std::mutex mutex_;
  std::map<uint32_t, Watched> events_;
  std::atomic<bool> isWatching_ = false;
  std::thread watcher_;
};

}  // namespace zesim::sim

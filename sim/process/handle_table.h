#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace zesim::sim {

// Anything that has a handle. Each kind names itself in `kKind`, and its handle type in `Handle`.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  // Called when the handle goes. Recorded commands may keep the object itself alive for longer.
  virtual void retire() {}
  // Called instead if the process ends first.
  virtual void endWithProcess() {}
};

// Handles are numbers that are never used twice, so a stale one earns a message rather than a crash.
class HandleTable {
 public:
  // `tag` says which driver it belongs to. It goes when `parent` does, which may be null.
  void* add(uint64_t tag, std::shared_ptr<Object> object, const void* parent);
  // For a handle that a real driver made. It may be one that an earlier object had.
  void adopt(uint64_t tag, const void* handle, std::shared_ptr<Object> object, const void* parent);
  // Of the adopted handles, the last 65,536 that went are remembered.
  [[nodiscard]] bool wasDestroyed(const void* handle) const;
  // Forgets that it went: the real driver has given it out again, or has refused to destroy it.
  void pardon(const void* handle);
  // Null if the handle was destroyed, or was never that driver's.
  [[nodiscard]] std::shared_ptr<Object> find(uint64_t tag, const void* handle) const;
  void remove(const void* handle);
  // Those that this process made, and not the parent that it was forked from. The oldest comes first.
  [[nodiscard]] std::vector<std::shared_ptr<Object>> own() const;

  // To be held across fork().
  std::mutex& mutex() const { return mutex_; }

 private:
  struct Record {
    std::shared_ptr<Object> object;
    uint64_t tag;
    uint64_t number;
    const void* parent;
    int maker;
    bool isAdopted;
    std::unordered_set<const void*> children;
  };
  void insert(const void* handle, Record record);
  void takeTree(const void* handle, std::vector<std::shared_ptr<Object>>& taken);

  mutable std::mutex mutex_;
  std::unordered_map<const void*, Record> records_;
  uint64_t last_ = 0;
  // Each with the number of its record, and the same in the order in which they went.
  std::unordered_map<const void*, uint64_t> destroyed_;
  std::deque<std::pair<const void*, uint64_t>> destructions_;
};

}  // namespace zesim::sim

#include "sim/process/handle_table.h"

#include <unistd.h>

#include <bit>
#include <map>

#include "zesim/abi/zesim.h"

namespace zesim::sim {

void* HandleTable::add(uint64_t tag, std::shared_ptr<Object> object, const void* parent) {
  const std::scoped_lock lock(mutex_);
  void* handle = std::bit_cast<void*>(tag << abi::kHandleTagShift | ++last_ * alignof(std::max_align_t));
  insert(handle, {std::move(object), tag, last_, parent, getpid(), false});
  return handle;
}

void HandleTable::adopt(uint64_t tag, const void* handle, std::shared_ptr<Object> object,
                        const void* parent) {
  // Its earlier object went in a way that zesim did not see.
  remove(handle);
  const std::scoped_lock lock(mutex_);
  destroyed_.erase(handle);
  insert(handle, {std::move(object), tag, ++last_, parent, getpid(), true});
}

void HandleTable::insert(const void* handle, Record record) {
  if (const auto parent = records_.find(record.parent); parent != records_.end())
    parent->second.children.insert(handle);
  records_.emplace(handle, std::move(record));
}

bool HandleTable::wasDestroyed(const void* handle) const {
  const std::scoped_lock lock(mutex_);
  return destroyed_.contains(handle);
}

void HandleTable::pardon(const void* handle) {
  const std::scoped_lock lock(mutex_);
  destroyed_.erase(handle);
}

std::shared_ptr<Object> HandleTable::find(uint64_t tag, const void* handle) const {
  const std::scoped_lock lock(mutex_);
  const auto found = records_.find(handle);
  return found == records_.end() || found->second.tag != tag ? nullptr : found->second.object;
}

void HandleTable::takeTree(const void* handle, std::vector<std::shared_ptr<Object>>& taken) {
  auto entry = records_.extract(handle);
  if (!entry) return;
  for (const void* child : entry.mapped().children) takeTree(child, taken);
  if (const auto parent = records_.find(entry.mapped().parent); parent != records_.end())
    parent->second.children.erase(handle);
  taken.push_back(std::move(entry.mapped().object));
  if (!entry.mapped().isAdopted) return;
  destroyed_[handle] = destructions_.emplace_back(handle, entry.mapped().number).second;
  if (constexpr size_t kRemembered = 65'536; destructions_.size() <= kRemembered) return;
  const auto [oldest, number] = destructions_.front();
  if (const auto found = destroyed_.find(oldest); found != destroyed_.end() && found->second == number)
    destroyed_.erase(found);
  destructions_.pop_front();
}

void HandleTable::remove(const void* handle) {
  std::vector<std::shared_ptr<Object>> taken;
  {
    const std::scoped_lock lock(mutex_);
    takeTree(handle, taken);
  }
  for (const auto& object : taken) object->retire();
}

std::vector<std::shared_ptr<Object>> HandleTable::own() const {
  const int self = getpid();
  std::map<uint64_t, std::shared_ptr<Object>> byAge;
  const std::scoped_lock lock(mutex_);
  for (const auto& [handle, record] : records_) {
    if (record.maker == self) byAge.emplace(record.number, record.object);
  }
  std::vector<std::shared_ptr<Object>> objects;
  objects.reserve(byAge.size());
  for (auto& [number, object] : byAge) objects.push_back(std::move(object));
  return objects;
}

}  // namespace zesim::sim

#include "sim/process/handle_table.h"

#include <unistd.h>

#include <bit>
#include <map>

#include "zesim/abi/zesim.h"

namespace zesim::sim {

void* HandleTable::add(uint64_t tag, std::shared_ptr<Object> object, const void* parent) {
  const std::scoped_lock lock(mutex_);
  void* handle = std::bit_cast<void*>(tag << abi::kHandleTagShift | ++last_ * alignof(std::max_align_t));
  records_.emplace(handle, Record{std::move(object), tag, last_, parent, getpid()});
  if (const auto found = records_.find(parent); found != records_.end())
    found->second.children.insert(handle);
  return handle;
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

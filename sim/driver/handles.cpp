#include "sim/driver/handles.h"

#include <dlfcn.h>
#include <unistd.h>

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "sim/core/system/process_mutex.h"
#include "zesim/abi/zesim.h"

namespace zesim::sim {
namespace {

struct Record {
  std::shared_ptr<Object> object;
  const void* parent;
  std::unordered_set<const void*> children;
  pid_t maker = getpid();
};

struct Registry {
  std::unordered_map<const void*, Record> records;
  uintptr_t next = kHandleTag << abi::kHandleTagShift;
};

// Never destroyed, since calls may come from exit handlers.
Registry& registry() {
  static auto& instance = *new Registry;
  return instance;
}

void takeTree(const void* handle, std::vector<std::shared_ptr<Object>>& taken) {
  auto entry = registry().records.extract(handle);
  if (!entry) return;
  for (const void* child : entry.mapped().children) takeTree(child, taken);
  if (const auto parent = registry().records.find(entry.mapped().parent);
      parent != registry().records.end()) {
    parent->second.children.erase(handle);
  }
  taken.push_back(std::move(entry.mapped().object));
}

}  // namespace

void* addHandle(std::shared_ptr<Object> object, const void* parent) {
  const std::scoped_lock lock(processMutex(Shared::Handles));
  auto& [records, next] = registry();
  void* handle =
      reinterpret_cast<void*>(next += alignof(std::max_align_t));  // NOLINT(performance-no-int-to-ptr)
  records.emplace(handle, Record{std::move(object), parent});
  if (const auto found = records.find(parent); found != records.end()) found->second.children.insert(handle);
  return handle;
}

std::shared_ptr<Object> findHandle(const void* handle) {
  const std::scoped_lock lock(processMutex(Shared::Handles));
  const auto found = registry().records.find(handle);
  return found == registry().records.end() ? nullptr : found->second.object;
}

void removeHandle(const void* handle) {
  std::vector<std::shared_ptr<Object>> taken;
  {
    const std::scoped_lock lock(processMutex(Shared::Handles));
    takeTree(handle, taken);
  }
  for (const auto& object : taken) {
    object->audit();
    object->retired();
  }
}

void auditAllHandles() {
  std::vector<std::shared_ptr<Object>> objects;
  {
    const std::scoped_lock lock(processMutex(Shared::Handles));
    for (const auto& [handle, record] : registry().records) {
      if (record.maker == getpid()) objects.push_back(record.object);
    }
  }
  for (const auto& object : objects) object->audit();
}

void refuseHandle(const void* handle, std::string_view kind) {
  refuseUnless(handle != nullptr, ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "The {} handle is null.", kind);
  throw Refusal(
      ZE_RESULT_ERROR_INVALID_NULL_HANDLE, Rule::StaleHandle,
      fmt::format("The {} handle was destroyed, or is not one. Intel's driver would use it unchecked.",
                  kind));
}

void* translateHandle(zel_handle_type_t type, void* handle) {
  // Looked up, not linked: a driver that links the loader can be handed the loader's own getters (rule K8).
  static auto* const translate = [] {
    void* loader = dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void* symbol = loader == nullptr ? nullptr : dlsym(loader, "zelLoaderTranslateHandle");
    return reinterpret_cast<decltype(&zelLoaderTranslateHandle)>(symbol);
  }();
  if (handle == nullptr) return nullptr;
  refuseUnless(translate != nullptr, ZE_RESULT_ERROR_UNKNOWN,
               "Extension functions need libze_loader.so.1 in the process.");
  void* own = nullptr;
  const ze_result_t result = translate(type, handle, &own);
  refuseUnless(result == ZE_RESULT_SUCCESS, result, "The loader does not know the handle.");
  return own;
}

}  // namespace zesim::sim

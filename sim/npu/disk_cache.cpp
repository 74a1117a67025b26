#include "sim/npu/disk_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <atomic>
#include <map>

#include "sim/core/files.h"
#include "sim/core/text.h"

namespace zesim::sim::cache {
namespace {

namespace fs = std::filesystem;

// Only files with this ending are ever counted or deleted: the folder may hold others.
constexpr std::string_view kEnding = ".zesim";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::atomic<size_t>& currentLimit() {
  static std::atomic<size_t> bytes =
      parseNumber<size_t>(variable("ZE_INTEL_NPU_CACHE_SIZE")).value_or(size_t{4} << 30U);
  return bytes;
}

fs::path pathOf(const std::string& key) { return folder() / (key + std::string(kEnding)); }

// With their sizes, least recently used first.
std::multimap<fs::file_time_type, std::pair<fs::path, size_t>> entries() {
  std::multimap<fs::file_time_type, std::pair<fs::path, size_t>> found;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder(), gone)) {
    const size_t size = entry.file_size(gone);
    if (!gone && entry.path().extension() == kEnding)
      found.emplace(entry.last_write_time(gone), std::pair(entry.path(), size));
  }
  return found;
}

// Reading counts as use, whatever the file system does with access times.
void touch(const fs::path& path) { last_write_time(path, fs::file_time_type::clock::now()); }

}  // namespace

fs::path folder() { return variable("ZE_INTEL_NPU_CACHE_DIR"); }
size_t limit() { return currentLimit(); }
void setLimit(size_t bytes) { currentLimit() = bytes; }

size_t usedBytes() {
  size_t total = 0;
  for (const auto& [time, file] : entries()) total += file.second;
  return total;
}

std::string keyOf(std::initializer_list<Bytes> parts) {
  uint64_t hash = 0;
  for (const Bytes part : parts) hash = XXH3_64bits_withSeed(part.data(), part.size(), hash);
  return fmt::format("{:016x}", hash);
}

void read(const std::string& key, const std::function<void(Bytes)>& use) {
  std::error_code ignored;
  if (folder().empty() || !exists(pathOf(key), ignored)) return;
  try {
    use(MappedFile(pathOf(key)).bytes());
    touch(pathOf(key));
  } catch (const Error&) {
    remove(pathOf(key), ignored);
  } catch (const std::system_error&) {
    // Another process evicted it, or the folder is read-only.
  }
}

void write(const std::string& key, Bytes binary) {
  if (folder().empty() || binary.size() > limit()) return;
  try {
    create_directories(folder());
    size_t used = usedBytes();
    for (const auto& [time, file] : entries()) {
      if (used + binary.size() <= limit()) break;
      remove(file.first);
      used -= std::min(used, file.second);
    }
    replaceFile(pathOf(key), binary);
    touch(pathOf(key));
  } catch (const std::system_error&) {
    // The graph is compiled again next time.
  }
}

}  // namespace zesim::sim::cache

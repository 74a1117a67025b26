#include "sim/core/system/disk_cache.h"

#include <map>

#include "sim/core/system/files.h"
#include "sim/core/text/error.h"

namespace zesim::sim {
namespace {

namespace fs = std::filesystem;

// Only files with this ending are ever counted or deleted: the folder may hold others.
constexpr std::string_view kEnding = ".zesim";

// With their sizes, least recently used first.
std::multimap<fs::file_time_type, std::pair<fs::path, size_t>> entries(const fs::path& folder) {
  std::multimap<fs::file_time_type, std::pair<fs::path, size_t>> found;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(folder, gone)) {
    const size_t size = entry.file_size(gone);
    if (!gone && entry.path().extension() == kEnding)
      found.emplace(entry.last_write_time(gone), std::pair(entry.path(), size));
  }
  return found;
}

// Reading counts as use, whatever the file system does with access times.
void touch(const fs::path& path) { last_write_time(path, fs::file_time_type::clock::now()); }

}  // namespace

fs::path DiskCache::pathOf(const std::string& key) const { return folder_ / (key + std::string(kEnding)); }

size_t DiskCache::usedBytes() const {
  size_t total = 0;
  for (const auto& [time, file] : entries(folder_)) total += file.second;
  return total;
}

void DiskCache::read(const std::string& key,
                     const std::function<void(std::span<const std::byte>)>& use) const {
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

void DiskCache::write(const std::string& key, std::span<const std::byte> bytes) const {
  if (folder().empty() || bytes.size() > limit()) return;
  try {
    create_directories(folder());
    size_t used = usedBytes();
    for (const auto& [time, file] : entries(folder_)) {
      if (used + bytes.size() <= limit()) break;
      remove(file.first);
      used -= std::min(used, file.second);
    }
    replaceFile(pathOf(key), bytes);
    touch(pathOf(key));
  } catch (const std::system_error&) {
    // It is made again next time.
  }
}

}  // namespace zesim::sim

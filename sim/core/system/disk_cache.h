#pragma once

#include <filesystem>
#include <functional>
#include <span>

namespace zesim::sim {

// A folder of entries that processes share. It fails in silence, since what it holds can be made again.
class DiskCache {
 public:
  // With an empty path, it holds nothing.
  DiskCache(std::filesystem::path folder, size_t limit) : folder_(std::move(folder)), limit_(limit) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] size_t limit() const { return limit_; }
  [[nodiscard]] size_t usedBytes() const;

  // Calls `use` with the entry, if there is one. An entry that makes it throw an Error is deleted.
  void read(const std::string& key, const std::function<void(std::span<const std::byte>)>& use) const;
  // Makes room by deleting the least recently read entries. On average, its cost does not grow with their
  // number.
  void write(const std::string& key, std::span<const std::byte> bytes) const;

 private:
  [[nodiscard]] std::filesystem::path pathOf(const std::string& key) const;

  std::filesystem::path folder_;
  size_t limit_;
};

}  // namespace zesim::sim

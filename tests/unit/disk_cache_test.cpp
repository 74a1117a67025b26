#include "sim/core/system/disk_cache.h"

#include <gtest/gtest.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "sim/core/system/files.h"

namespace zesim::sim {
namespace {

class DiskCacheTest : public ::testing::Test {
 protected:
  static constexpr size_t kEntries = 320;
  static constexpr std::array<std::byte, 10> kEntry{};

  ~DiskCacheTest() override { close(watcher_); }

  void write(size_t key) const { cache.write(std::to_string(key), kEntry); }

  [[nodiscard]] bool holds(size_t key) const {
    bool found = false;
    cache.read(std::to_string(key), [&](std::span<const std::byte> /*bytes*/) { found = true; });
    return found;
  }

  // The kernel reports reading a folder as an access to it.
  [[nodiscard]] bool writingLists(size_t key) const {
    const int watch = inotify_add_watch(watcher_, folder.path().c_str(), IN_ACCESS);
    EXPECT_GE(watch, 0);
    write(key);
    inotify_rm_watch(watcher_, watch);
    bool listed = false;
    alignas(inotify_event) std::array<char, 4096> events{};
    for (ssize_t size = 0; (size = read(watcher_, events.data(), events.size())) > 0;) {
      for (ssize_t at = 0; at < size;) {
        const auto* event = reinterpret_cast<const inotify_event*>(&events[at]);
        listed |= (event->mask & IN_ISDIR) != 0;
        at += static_cast<ssize_t>(sizeof *event + event->len);
      }
    }
    return listed;
  }

  TemporaryFolder folder;
  DiskCache cache{folder.path(), kEntries* kEntry.size()};

 private:
  int watcher_ = inotify_init1(IN_NONBLOCK);
};

TEST_F(DiskCacheTest, ALargeFolderIsListedOnlyWhenItIsFullAndThenRarely) {
  EXPECT_TRUE(writingLists(0));
  size_t key = 1;
  for (; key < 100; ++key) write(key);
  for (; key < kEntries; ++key) ASSERT_FALSE(writingLists(key)) << key;
  EXPECT_EQ(cache.usedBytes(), cache.limit());
  size_t listings = 0;
  for (; key < 2 * kEntries; ++key) {
    listings += writingLists(key) ? 1 : 0;
    ASSERT_LE(cache.usedBytes(), cache.limit());
    ASSERT_GE(cache.usedBytes(), cache.limit() * 9 / 10);
  }
  EXPECT_LE(listings, kEntries / 16);
}

TEST_F(DiskCacheTest, WhatWasReadLatelyStays) {
  for (size_t key = 0; key < kEntries; ++key) write(key);
  EXPECT_TRUE(holds(0));
  write(kEntries);
  EXPECT_TRUE(holds(0));
  EXPECT_FALSE(holds(1));
  EXPECT_TRUE(holds(kEntries));
}

TEST_F(DiskCacheTest, ADamagedTallyIsMadeAgain) {
  for (size_t key = 0; key < kEntries; ++key) write(key);
  ASSERT_TRUE(exists(folder.path() / "zesim-bytes"));
  writeFile(folder.path() / "zesim-bytes", "1 damaged");
  write(kEntries);
  EXPECT_LE(cache.usedBytes(), cache.limit());
  EXPECT_FALSE(writingLists(kEntries + 1));
}

TEST_F(DiskCacheTest, EntriesDeletedByHandCostNoOthers) {
  for (size_t key = 0; key < kEntries; ++key) write(key);
  for (size_t key = 100; key < kEntries; ++key) remove(folder.path() / (std::to_string(key) + ".zesim"));
  write(kEntries);
  EXPECT_EQ(cache.usedBytes(), 101 * kEntry.size());
}

TEST_F(DiskCacheTest, WritersAtTheSameTimeKeepTheLimit) {
  constexpr size_t kWriters = 4;
  {
    std::array<std::jthread, kWriters> writers;
    for (size_t first = 0; first < kWriters; ++first) {
      writers[first] = std::jthread([this, first] {
        for (size_t key = first; key <= kEntries; key += kWriters) write(key);
      });
    }
  }
  EXPECT_LE(cache.usedBytes(), cache.limit());
}

TEST(ReplaceFile, LeavesNothingBehindIfItFails) {
  const TemporaryFolder folder;
  create_directory(folder.path() / "taken");
  EXPECT_THROW(replaceFile(folder.path() / "taken", {}), std::system_error);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace zesim::sim

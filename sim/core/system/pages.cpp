#include "sim/core/system/pages.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <system_error>

#include "sim/core/text/error.h"

namespace zesim::sim {

size_t hostMemoryBytes() {
  static const auto bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes;
}

std::shared_ptr<std::byte> allocatePages(size_t bytes) {
  bytes = std::max<size_t>(bytes, 1);
  void* pages = bytes > hostMemoryBytes()
                    ? MAP_FAILED
                    : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED, Problem::TooLarge, "This host cannot provide {} bytes of memory.", bytes);
  return {static_cast<std::byte*>(pages), [bytes](std::byte* start) { munmap(start, bytes); }};
}

std::shared_ptr<std::byte> allocateBytes(size_t bytes) {
  if (bytes >= 16 * kPageSize) {
    auto pages = allocatePages(bytes);
    // All of it is going to be touched, and large pages make that much quicker.
    madvise(pages.get(), bytes, MADV_HUGEPAGE);
    return pages;
  }
  static constexpr std::align_val_t kAlignment{64};
  void* memory = std::memset(operator new(bytes, kAlignment), 0, bytes);
  return {static_cast<std::byte*>(memory), [](std::byte* start) { operator delete(start, kAlignment); }};
}

bool isMapped(void* start, size_t bytes) { return msync(start, bytes, MS_ASYNC) == 0; }

// Through a pipe, since the kernel answers a bad address with an error where a load would fault. The call is
// a raw one, which a sanitizer in the program does not judge.
size_t copyWhileReadable(void* to, const void* from, size_t bytes) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  size_t done = 0;
  while (done < bytes) {
    const std::byte* next = static_cast<const std::byte*>(from) + done;
    const size_t part = std::min(bytes - done, kPageSize - reinterpret_cast<uintptr_t>(next) % kPageSize);
    if (syscall(SYS_write, ends[1], next, part) <= 0 ||
        read(ends[0], static_cast<std::byte*>(to) + done, part) <= 0)
      break;
    done += part;
  }
  for (const int end : ends) close(end);
  return done;
}

}  // namespace zesim::sim

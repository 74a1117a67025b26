#include "sim/driver/objects/shared_buffers.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "sim/core/system/files.h"
#include "sim/core/system/pages.h"

namespace zesim::sim {
namespace {

constexpr ze_result_t kNoBuffer = ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
constexpr const char* kBufferName = "zesim-dma-buf";

// A device takes no other kind of file, however well it maps.
bool isSharedBuffer(int descriptor) {
  struct statfs system {};
  std::error_code unknown;
  return fstatfs(descriptor, &system) == 0 &&
         (system.f_type == DMA_BUF_MAGIC ||
          std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", descriptor), unknown)
              .string()
              .starts_with(fmt::format("/memfd:{} ", kBufferName)));
}

[[noreturn]] void refuseToShare(const std::system_error& error) {
  refuse(kNoBuffer, "The kernel gives no memory to share: {}.", error.what());
}

}  // namespace

// Over the pages of an ordinary allocation, so that it is tracked and freed as any other.
void* mapBuffer(Context& context, std::shared_ptr<const File> buffer, size_t size, ze_memory_type_t type) {
  void* address = context.allocate(size, 0, type);
  if (mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, buffer->descriptor(), 0) ==
      MAP_FAILED) {
    const std::system_error cause(errno, std::generic_category(), "mmap");
    context.free(address, FreePolicy::Plain);
    throw std::system_error(cause);
  }
  context.find(address)->sharedBuffer = std::move(buffer);
  return address;
}

std::shared_ptr<const File> makeSharedFile(size_t size) {
  auto buffer =
      std::make_shared<File>(memfd_create(kBufferName, MFD_CLOEXEC | MFD_ALLOW_SEALING), kBufferName);
  const int64_t bytes = roundUp(static_cast<int64_t>(std::min(size, hostMemoryBytes())), kPageSize);
  buffer->check(ftruncate(buffer->descriptor(), bytes) == 0);
  buffer->check(fcntl(buffer->descriptor(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0);
  return buffer;
}

std::shared_ptr<const File> shareInPlace(Allocation& allocation) try {
  static auto& mutex = *new ForkSafeMutex;
  const std::scoped_lock lock(mutex);
  if (allocation.sharedBuffer) return allocation.sharedBuffer;
  const auto buffer = makeSharedFile(allocation.size);
  buffer->write({reinterpret_cast<const char*>(allocation.base), allocation.size});
  buffer->check(mmap(allocation.base, allocation.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                     buffer->descriptor(), 0) != MAP_FAILED);
  return allocation.sharedBuffer = buffer;
} catch (const std::system_error& error) {
  refuseToShare(error);
}

void* allocateExportable(Context& context, size_t size, ze_memory_type_t type) try {
  return mapBuffer(context, makeSharedFile(size), size, type);
} catch (const std::system_error& error) {
  refuseToShare(error);
}

void* importBuffer(Context& context, int descriptor, ze_memory_type_t type) try {
  refuseUnless(isSharedBuffer(descriptor), kNoBuffer, "File descriptor {} is no dma-buf.", descriptor);
  const auto buffer = std::make_shared<File>(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), kBufferName);
  const off_t size = lseek(buffer->descriptor(), 0, SEEK_END);
  buffer->check(size > 0);
  return mapBuffer(context, buffer, size, type);
} catch (const std::system_error& error) {
  refuse(kNoBuffer, "File descriptor {} cannot be imported: {}.", descriptor, error.what());
}

int exportBuffer(const Allocation& allocation) {
  refuseUnless(allocation.sharedBuffer != nullptr, ZE_RESULT_ERROR_NOT_AVAILABLE,
               "The memory was not allocated for export.");
  const int descriptor = fcntl(allocation.sharedBuffer->descriptor(), F_DUPFD_CLOEXEC, 0);
  refuseUnless(descriptor >= 0, ZE_RESULT_ERROR_NOT_AVAILABLE, "The process has no file descriptor left.");
  return descriptor;
}

}  // namespace zesim::sim

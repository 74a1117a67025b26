#include "sim/driver/objects/ipc_handle.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "sim/driver/calls/entry.h"

namespace zesim::sim {

void IpcHandle::write(Bytes& out, Kind kind, const File& file, uint64_t size, ze_memory_type_t type) {
  struct stat status {};
  file.check(fstat(file.descriptor(), &status) == 0);
  const IpcHandle handle{kind, getpid(), file.descriptor(), status.st_ino, size, type};
  std::memset(out, 0, sizeof out);
  std::memcpy(out, &handle, sizeof handle);
}

IpcHandle IpcHandle::read(const Bytes& bytes, Kind kind) {
  IpcHandle handle{};
  std::memcpy(&handle, bytes, sizeof handle);
  refuseUnless(handle.kind == kind, ZE_RESULT_ERROR_INVALID_ARGUMENT, "That is not an IPC handle of {}.",
               kind == Kind::Memory ? "memory" : "an event pool");
  return handle;
}

std::shared_ptr<const File> IpcHandle::open() const {
  const std::string path = fmt::format("/proc/{}/fd/{}", process, descriptor);
  struct stat status {};
  std::error_code unknown;
  // The number may be another file's by now.
  refuseUnless(std::filesystem::read_symlink(path, unknown).string().starts_with("/memfd:zesim") &&
                   stat(path.c_str(), &status) == 0 && status.st_ino == inode && size > 0 &&
                   size <= static_cast<uint64_t>(status.st_size),
               ZE_RESULT_ERROR_INVALID_ARGUMENT,
               "What the IPC handle names has been freed, or its process has ended or is another user's.");
  return std::make_shared<File>(path, O_RDWR | O_CLOEXEC);
}

}  // namespace zesim::sim

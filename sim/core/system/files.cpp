#include "sim/core/system/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "sim/core/system/thread_number.h"

namespace zesim::sim {

File::File(const std::filesystem::path& path, int flags)
    : path_(path), descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0);
}

File::File(int descriptor, std::filesystem::path name) : path_(std::move(name)), descriptor_(descriptor) {
  check(descriptor_ >= 0);
}

File::~File() { close(descriptor_); }

void File::check(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), path_.string());
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    check(written > 0);
    bytes.remove_prefix(written);
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string path = absolute(std::filesystem::temp_directory_path() / "zesim-XXXXXX");
  if (mkdtemp(path.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot create " + path);
  path_ = path;
}

TemporaryFolder::~TemporaryFolder() {
  // A process that is ending may still add a file.
  constexpr int kTries = 3;
  std::error_code error;
  for (int i = 0; i < kTries && (i == 0 || error); ++i) remove_all(path_, error);
}

std::string readFile(const std::filesystem::path& path) {
  const MappedFile file(path);
  return {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()};
}

void writeFile(const std::filesystem::path& path, std::string_view bytes) {
  File(path, O_WRONLY | O_CREAT | O_TRUNC).write(bytes);
}

void replaceFile(const std::filesystem::path& path, std::span<const std::byte> bytes) {
  const std::string partial = path.string() + '.' + std::to_string(threadNumber()) + ".partial";
  try {
    writeFile(partial, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    std::filesystem::rename(partial, path);
  } catch (const std::system_error&) {
    // Nothing else would ever remove it, and the disk may be full already.
    unlink(partial.c_str());
    throw;
  }
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  const File file(path, O_RDONLY | O_NONBLOCK);
  std::error_code error;
  size_ = file_size(path, error);
  if (error) throw std::system_error(error, path.string());
  if (size_ == 0) return;
  void* mapping = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  file.check(mapping != MAP_FAILED);
  start_.reset(static_cast<std::byte*>(mapping), [size = size_](std::byte* start) { munmap(start, size); });
}

}  // namespace zesim::sim

#include "sim/jit/load/loaded_image.h"

#include <sys/mman.h>

#include <cstring>
#include <system_error>

#include "sim/core/system/pages.h"

namespace zesim::sim::jit {

LoadedImage::LoadedImage(const Image& image, Kind kind, const FindSymbol& findInHost)
    : pages_(allocatePages(image.size)), symbols_(image.symbols) {
  std::memcpy(pages_.get(), image.bytes.data(), image.bytes.size());
  for (const auto& [offset, symbol, addend] : image.fixups) {
    const uint64_t address =
        (symbol.empty() ? reinterpret_cast<uint64_t>(pages_.get()) : findInHost(symbol)) + addend;
    std::memcpy(pages_.get() + offset, &address, sizeof address);
  }
  if (kind == Kind::Code && mprotect(pages_.get(), image.size, PROT_READ | PROT_EXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a kernel's code executable");
}

}  // namespace zesim::sim::jit

#pragma once

#include <functional>
#include <memory>

#include "sim/jit/common/description.h"

namespace zesim::sim::jit {

// An image in this process: code, which cannot be written, or data, which cannot be run.
class LoadedImage {
 public:
  enum class Kind { Code, Data };
  using FindSymbol = std::function<uint64_t(const std::string& name)>;

  LoadedImage(const Image& image, Kind kind, const FindSymbol& findInHost);

  [[nodiscard]] std::byte* find(const std::string& symbol) const {
    return pages_.get() + symbols_.at(symbol);
  }

 private:
  std::shared_ptr<std::byte> pages_;
  std::map<std::string, uint64_t> symbols_;
};

}  // namespace zesim::sim::jit

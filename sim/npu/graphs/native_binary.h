#pragma once

#include <memory>

#include "sim/graph/ir/container.h"

namespace zesim::sim {

// zesim's own container for a compiled graph: the model and what it was compiled for, so that loading
// plans it again. docs/formats.md gives the layout.
class NativeBinary {
 public:
  struct Contents {
    int platform;
    Version release;
    int clusters;
    std::string_view buildFlags;
    ModelFiles model;
  };

  static NativeBinary write(const Contents& contents);
  // Takes a copy, without any padding at the end. Throws Problem::BadBinary or TruncatedBinary.
  static NativeBinary read(Bytes bytes, Problem withoutMagic);

  // Writes the checksum of a whole binary into its header, if it is long enough to have one.
  static void seal(std::span<std::byte> bytes);

  [[nodiscard]] Bytes bytes() const { return {memory_.get(), size_}; }
  // Points into bytes().
  [[nodiscard]] Contents contents() const;

 private:
  explicit NativeBinary(size_t size);

  std::shared_ptr<std::byte> memory_;
  size_t size_;
};

}  // namespace zesim::sim

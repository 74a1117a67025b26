#pragma once

#include <oneapi/dnnl/dnnl.h>

#include <memory>
#include <span>

#include "sim/core/dims.h"

// The little of oneDNN that zesim uses, in f32 and on one thread. The differences between its
// versions 2 and 3 end here. Any failure throws std::runtime_error.
namespace zesim::sim::onednn {

// How a tensor lies in memory.
class Layout {
 public:
  static Layout strided(const Dims& shape, const Dims& strides);
  // For the primitive to choose.
  static Layout any(const Dims& shape);

  [[nodiscard]] size_t bytes() const;
  bool operator==(const Layout& other) const;

 private:
  friend class Primitive;
#if DNNL_VERSION_MAJOR >= 3
  using Descriptor = dnnl_memory_desc;
#else
  using Descriptor = dnnl_memory_desc_t;
#endif
  explicit Layout(std::shared_ptr<const Descriptor> descriptor) : descriptor_(std::move(descriptor)) {}

  std::shared_ptr<const Descriptor> descriptor_;
};

struct ConvolutionSteps {
  Dims strides;
  Dims dilations;  // 1 means none, as in OpenVINO
  Dims padsBefore;
  Dims padsAfter;

  auto operator<=>(const ConvolutionSteps&) const = default;
};

// Compiled code for one operation on fixed layouts. Several threads may run it at once.
class Primitive {
 public:
  static Primitive convolution(const Layout& source, const Layout& weights, const Layout& destination,
                               const ConvolutionSteps& steps);
  static Primitive matmul(const Layout& source, const Layout& weights, const Layout& destination);
  static Primitive reorder(const Layout& source, const Layout& destination);

  [[nodiscard]] Layout weightsLayout() const;
  // `weights` is null for a reorder.
  void run(const void* source, const void* weights, void* destination) const;

 private:
  explicit Primitive(dnnl_primitive_desc_t description);

  std::shared_ptr<dnnl_primitive_desc> description_;
  std::shared_ptr<dnnl_primitive> primitive_;
};

// "2.6.3". Opens the library if that has not happened yet.
std::string version();

}  // namespace zesim::sim::onednn

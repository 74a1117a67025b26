#include "sim/graph/compute/matrix.h"

#include <list>
#include <mutex>

#include "sim/core/pages.h"
#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/onednn.h"

namespace zesim::sim {
namespace {

using onednn::Layout;
using onednn::Primitive;

// Makes each value once. Threads that want different keys do not wait for each other.
template <typename Key, typename Value>
class Memo {
 public:
  template <typename Make>
  const Value& get(const Key& key, Make make) {
    Slot& slot = find(key);
    const std::scoped_lock lock(slot.mutex);
    if (!slot.value) slot.value = std::make_unique<Value>(make());
    return *slot.value;
  }

 private:
  struct Slot {
    explicit Slot(Key ownKey) : key(std::move(ownKey)) {}
    Key key;
    std::mutex mutex;
    std::unique_ptr<Value> value;
  };

  Slot& find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(slots_, key, &Slot::key);
    return found != slots_.end() ? *found : slots_.emplace_back(key);
  }

  std::mutex mutex_;
  std::list<Slot> slots_;
};

// Moves the first axis to the end.
Dims channelsLast(size_t rank) {
  Dims order = Dims::iota(rank).from(1);
  order.append(0);
  return order;
}

Layout imageLayout(const Dims& shape) {
  const View image =
      View{nullptr, ElementType::F32, shape, denseStrides(shape, channelsLast(shape.size()))}.unsqueeze(0);
  return Layout::strided(image.shape, image.strides.with(0, shape.product()));
}

std::shared_ptr<std::byte> pack(const View& weights, const Layout& layout) {
  // Reading in the order of memory leaves any transposing to oneDNN, which does it in blocks.
  const bool transposed = weights.strides[0] == 1 && weights.shape[0] > 1;
  const Dims order = transposed ? channelsLast(weights.rank()) : Dims::iota(weights.rank());
  const auto floats = DenseFloats::toRead(weights.permute(order));
  auto packed = allocateBytes(layout.bytes());
  Primitive::reorder(Layout::strided(weights.shape, denseStrides(weights.shape, order)), layout)
      .run(floats.data(), nullptr, packed.get());
  return packed;
}

Layout plainLayout(const Dims& shape) { return Layout::strided(shape, denseStrides(shape)); }

}  // namespace

struct Convolver::Cache {
  bool constantWeights;
  Memo<std::tuple<Dims, Dims, onednn::ConvolutionSteps>, Primitive> primitives;
  Memo<std::pair<const std::byte*, Layout>, std::shared_ptr<std::byte>> packedWeights;
};

Convolver::Convolver(bool constantWeights) : cache_(new Cache{constantWeights}) {}
Convolver::~Convolver() = default;

void Convolver::run(const View& source, const View& weights, const View& destination, const Dims& strides,
                    const Dims& dilations, const Dims& padsBefore) const {
  if (source.elements() == 0) return fill(destination, 0);
  onednn::ConvolutionSteps steps{strides, dilations, padsBefore, {}};
  for (size_t i = 0; i < strides.size(); ++i) {
    const int64_t reach =
        (destination.shape[i + 1] - 1) * strides[i] + (weights.shape[i + 2] - 1) * dilations[i] + 1;
    steps.padsAfter.append(std::max<int64_t>(reach - padsBefore[i] - source.shape[i + 1], 0));
  }
  const Primitive& primitive = cache_->primitives.get({source.shape, destination.shape, steps}, [&] {
    return Primitive::convolution(imageLayout(source.shape), Layout::any(weights.shape),
                                  imageLayout(destination.shape), steps);
  });
  const Layout layout = primitive.weightsLayout();
  const auto packNow = [&] { return pack(weights, layout); };
  const auto packed =
      cache_->constantWeights ? cache_->packedWeights.get({weights.data, layout}, packNow) : packNow();

  const Dims order = channelsLast(source.rank());
  const auto in = DenseFloats::toRead(source.permute(order));
  const auto out = DenseFloats::toWrite(destination.permute(order));
  primitive.run(in.data(), packed.get(), out.data());
  out.commit();
}

struct Multiplier::Cache {
  Memo<std::pair<Dims, Dims>, Primitive> primitives;
};

Multiplier::Multiplier() : cache_(std::make_unique<Cache>()) {}
Multiplier::~Multiplier() = default;

void Multiplier::run(const View& left, const View& right, const View& product) const {
  if (left.elements() == 0 || right.elements() == 0) return fill(product, 0);
  // Always row-major, because oneDNN sums in another order for a transposed operand, and a strided
  // argument has to give the bits of a dense one.
  const auto a = DenseFloats::toRead(left);
  const auto b = DenseFloats::toRead(right);
  const auto out = DenseFloats::toWrite(product);
  const Primitive& primitive = cache_->primitives.get({left.shape, right.shape}, [&] {
    return Primitive::matmul(plainLayout(left.shape), plainLayout(right.shape), plainLayout(product.shape));
  });
  primitive.run(a.data(), b.data(), out.data());
  out.commit();
}

}  // namespace zesim::sim

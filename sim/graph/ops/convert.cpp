#include "sim/graph/ops/convert.h"

#include "sim/graph/compute/copy.h"
#include "sim/graph/compute/nibbles.h"
#include "sim/graph/ops/registry.h"

namespace zesim::sim {
namespace {

class Copy : public Op {
 public:
  using Op::Op;
  [[nodiscard]] Box window(size_t /*operand*/, const Box& result) const override { return result; }
  void compute(std::span<const Window> operands, const Window& result) const override {
    copy(operands[0].view, result.view);
  }
};

// Elements of a packed type, one to an array element.
class Unpacked {
 public:
  Unpacked(ElementType type, const Dims& shape)
      : type_(type),
        memory_(shape.product() * sizeOf(unpacked(type))),
        view_(View::dense(memory_.data(), unpacked(type), shape)) {}

  void pack(const View& from, std::byte* bytes) const {
    copy(from, view_);
    packNibbles(type_, view_.data, bytes, view_.elements());
  }
  void unpack(const std::byte* bytes, const View& to) const {
    unpackNibbles(type_, bytes, view_.data, view_.elements());
    copy(view_, to);
  }

 private:
  ElementType type_;
  Scratch memory_;
  View view_;
};

// To a type that is stored in a wider one, and so has to lose its bits on the way.
class Narrow final : public Copy {
 public:
  explicit Narrow(ElementType type) : Copy({.order = Order::LikeOperands}), type_(type) {}

  void compute(std::span<const Window> operands, const Window& result) const override {
    const Scratch bytes(TensorType{type_, result.view.shape}.bytes());
    if (isPacked(type_)) {
      const Unpacked elements(type_, result.view.shape);
      elements.pack(operands[0].view, bytes.data());
      return elements.unpack(bytes.data(), result.view);
    }
    const View narrow = View::dense(bytes.data(), type_, result.view.shape);
    copy(operands[0].view, narrow);
    copy(narrow, result.view);
  }

 private:
  ElementType type_;
};

class Repack final : public WholeOp {
 public:
  Repack(const TensorType& type, bool packs)
      : WholeOp({.kind = Kind::Moves, .notModelled = "the device reads 4-bit elements as they lie"},
                {packs ? type.shape : type.stored().shape}, (packs ? type.stored() : type).rank()),
        type_(type),
        packs_(packs) {}

  void compute(std::span<const Window> operands, const Window& result) const override {
    const Unpacked elements(type_.element, type_.shape);
    if (packs_) return elements.pack(operands[0].view, result.view.data);
    elements.unpack(operands[0].view.data, result.view);
  }

 private:
  TensorType type_;
  bool packs_;
};

OpPointer convertTo(const Site& site, ElementType to) {
  const ElementType from = site.input(0).element;
  site.expectResult({to, site.input(0).shape});
  if (from != to && (isPacked(to) || to == ElementType::BF16)) return std::make_unique<Narrow>(to);
  // Every op reads floats of any width, so fp16 weights stay as small as they came.
  const bool widens = from == to || (isFloat(from) && isFloat(to) && sizeOf(from) < sizeOf(to));
  return makeCopy(widens ? Op::Kind::Keeps : Op::Kind::Computes, Op::Order::LikeOperands);
}

}  // namespace

OpPointer makeUnpack(const TensorType& type) { return std::make_unique<Repack>(type, false); }
OpPointer makePack(const TensorType& type) { return std::make_unique<Repack>(type, true); }

OpPointer makeCopy(Op::Kind kind, Op::Order order) {
  return std::make_unique<Copy>(Op::Traits{.kind = kind, .order = order, .onlyCopies = true});
}

OpPointer makeConvert(const Site& site) {
  site.expectPorts(1, 1);
  const std::string& destination = site.attributes().text("destination_type");
  const ElementType to = site.result().element;
  expect(parseElementType(destination) == to, "It converts to {}, but its output port says {}.", destination,
         nameOf(to));
  return convertTo(site, to);
}

OpPointer makeConvertLike(const Site& site) {
  site.expectPorts(2, 2);
  return convertTo(site, site.input(1).element);
}

OpPointer makeIdentity(const Site& site) {
  site.expectPorts(1, 1);
  return convertTo(site, site.input(0).element);
}

}  // namespace zesim::sim

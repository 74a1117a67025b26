#include "sim/jit/common/description.h"

#include <nlohmann/json.hpp>

#include "sim/core/text/error.h"
#include "sim/core/text/hash.h"

namespace zesim::sim::jit {

#define ZESIM_OUTLINE_FIELDS                                                                         \
  name, parameters, localBytes, privateBytes, subGroupSize, requiresSubGroupSize, requiredGroupSize, \
      usesFp64, usesBlocks2d, matrixLanes
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, kind, name, offset, bytes, isUsed, holder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Access, writes, isAtomic, alignment, elementBytes, element, source,
                                   isReadAhead, isBulk)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Decision, what, source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Block, elementBytes, lanes, source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProductShape, m, k, n, run)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Collective, kind, wholeGroup, operation, identity, cluster, needsAll,
                                   wholeGrid, product, order, loops, source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, title, bytes, isConstant, hostName, isPrivate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelOutline, ZESIM_OUTLINE_FIELDS)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelDescription, ZESIM_OUTLINE_FIELDS, accesses, blocks, collectives,
                                   variables, loops, usesSubGroupSize, computesWithFloats, dependsOnOrder,
                                   checks.races, checks.uninitialised, decisions, unwritten)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Image::Fixup, offset, symbol, addend)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Image, bytes, size, fixups, symbols)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompiledModule, kernels, variables, undefined, data, bitcode)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompiledKernel, description, code)

namespace {

// A hash, then MessagePack. Only the build of zesim that wrote it reads it, so it has no version.
std::string pack(const nlohmann::json& json) {
  std::string packed;
  nlohmann::json::to_msgpack(json, packed);
  return hashText({std::as_bytes(std::span(packed))}) + packed;
}

nlohmann::json unpack(std::span<const std::byte> bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  require(bytes.size() > kHashDigits && text.starts_with(hashText({bytes.subspan(kHashDigits)})),
          Problem::BadBinary, "A compiled module is damaged.");
  return nlohmann::json::from_msgpack(text.substr(kHashDigits));
}

}  // namespace

std::array<uint32_t, 3> ProductShape::bounds(uint32_t lanes) const {
  const auto share = [&](uint32_t elements, uint32_t atOnce) {
    return ((elements - 1) / (lanes * atOnce) + 1) * atOnce;
  };
  const uint32_t b = share(m * k, run);
  const uint32_t c = b + share(k * n, 1);
  return {b, c, c + share(m * n, 1)};
}

std::string KernelOutline::argumentTitle(size_t index) const {
  if (const Parameter& part = parameters[index]; part.kind == Parameter::Kind::Embedded)
    return fmt::format("the pointer at byte {} of {}", part.offset - parameters[part.holder].offset,
                       argumentTitle(part.holder));
  const std::string& own = parameters[index].name;
  return fmt::format("argument {}{}", index, own.empty() ? "" : " ('" + own + "')");
}

std::string CompiledModule::toBytes() const { return pack(*this); }
CompiledModule CompiledModule::fromBytes(std::span<const std::byte> bytes) { return unpack(bytes); }
std::string CompiledKernel::toBytes() const { return pack(*this); }
CompiledKernel CompiledKernel::fromBytes(std::span<const std::byte> bytes) { return unpack(bytes); }

}  // namespace zesim::sim::jit

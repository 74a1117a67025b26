#include "tools/scenario/npy.h"

#include <regex>

#include "sim/core/system/files.h"
#include "sim/core/tensor/npy.h"
#include "sim/core/text/text.h"

namespace zesim::scenario {
namespace {

sim::ElementType elementOf(Type type) { return sim::parseElementType(nameOf(type)).value(); }

}  // namespace

Tensor readNpy(const std::filesystem::path& path) {
  const auto insist = [&](bool condition, std::string_view cause) {
    if (!condition) throw Error(fmt::format("{} {}.", path.string(), cause));
  };
  const std::string bytes = sim::readFile(path);
  insist(bytes.size() >= sim::kNpyHeaderStart && bytes.starts_with(sim::kNpyMagic),
         "is not what numpy.save writes");
  const std::string header(bytes.substr(
      sim::kNpyHeaderStart, static_cast<uint8_t>(bytes[8]) + 256 * static_cast<uint8_t>(bytes[9])));
  std::smatch match;
  insist(
      std::regex_search(
          header, match,
          std::regex(R"('descr': '(.{3})', 'fortran_order': (False|True), 'shape': \(([0-9, ]{0,200})\))")),
      "does not hold a plain array");
  const auto* type =
      std::ranges::find(kTypes, match.str(1), [](Type each) { return sim::npyCode(elementOf(each)); });
  insist(type != kTypes.end(), "holds something other than little-endian integers or floats");
  Tensor tensor{*type};
  for (const std::string& length : sim::split(match.str(3), ','))
    tensor.shape.push_back(sim::parseNumber<int64_t>(length).value_or(-1));
  const std::string_view data = std::string_view(bytes).substr(sim::kNpyHeaderStart + header.size());
  insist(std::ssize(data) >= elementsOf(tensor.shape) * sizeOf(tensor.type), "is cut short");
  tensor.values.resize(elementsOf(tensor.shape));
  convert(data.data(), tensor.type, tensor.values.data(), f64, tensor.values.size());
  if (match.str(2) == "False") return tensor;
  // That is how a transposed array is saved.
  const Shape strides = Layout::dense({tensor.shape.rbegin(), tensor.shape.rend()}).strides;
  return Layout{0, tensor.shape, {strides.rbegin(), strides.rend()}}.pick(tensor);
}

void writeNpy(const std::filesystem::path& path, Tensor tensor) {
  if (tensor.type == bf16) tensor.type = f32;
  sim::writeFile(path, sim::toNpy(elementOf(tensor.type), tensor.shape, tensor.bytes()));
}

}  // namespace zesim::scenario

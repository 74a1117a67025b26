#include "tools/scenario/npy.h"

#include <regex>

#include "sim/core/system/files.h"
#include "sim/core/text/text.h"

namespace zesim::scenario {
namespace {

// Version 1.0, which numpy.save writes for every plain array.
constexpr std::string_view kMagic{"\x93NUMPY\1\0", 8};
constexpr size_t kHeaderStart = kMagic.size() + 2;

// In the order of Type. NumPy has no bf16.
constexpr auto kCodes = std::to_array<std::string_view>(
    {"|b1", "|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "none", "<f2", "<f4", "<f8"});

}  // namespace

Tensor readNpy(const std::filesystem::path& path) {
  const auto insist = [&](bool condition, std::string_view cause) {
    if (!condition) throw Error(fmt::format("{} {}.", path.string(), cause));
  };
  const std::string bytes = sim::readFile(path);
  insist(bytes.size() >= kHeaderStart && bytes.starts_with(kMagic), "is not what numpy.save writes");
  const std::string header(
      bytes.substr(kHeaderStart, static_cast<uint8_t>(bytes[8]) + 256 * static_cast<uint8_t>(bytes[9])));
  std::smatch match;
  insist(
      std::regex_search(
          header, match,
          std::regex(R"('descr': '(.{3})', 'fortran_order': (False|True), 'shape': \(([0-9, ]{0,200})\))")),
      "does not hold a plain array");
  const auto* code = std::ranges::find(kCodes, match.str(1));
  insist(code != kCodes.end(), "holds something other than little-endian integers or floats");
  Tensor tensor{kTypes[code - kCodes.begin()]};
  for (const std::string& length : sim::split(match.str(3), ','))
    tensor.shape.push_back(sim::parseNumber<int64_t>(length).value_or(-1));
  const std::string_view data = std::string_view(bytes).substr(kHeaderStart + header.size());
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
  std::string lengths;
  for (const int64_t length : tensor.shape) lengths += fmt::format("{}, ", length);
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}",
                                         kCodes[static_cast<size_t>(tensor.type)], lengths);
  // The data starts at a multiple of 64.
  const size_t size = (kHeaderStart + header.size()) / 64 * 64 + 64 - kHeaderStart;
  sim::writeFile(path, fmt::format("{}{}{}{:{}}\n{}", kMagic, static_cast<char>(size),
                                   static_cast<char>(size >> 8U), header, size - 1, tensor.bytes()));
}

}  // namespace zesim::scenario

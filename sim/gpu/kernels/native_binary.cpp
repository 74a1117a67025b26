#include "sim/gpu/kernels/native_binary.h"

#include "sim/core/text/error.h"
#include "sim/core/text/hash.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

// With the format's version.
constexpr std::string_view kMagic = "ZESIMGPU0001";
constexpr size_t kSizeDigits = 12;

}  // namespace

std::string packModules(const std::vector<std::string>& modules) {
  std::string body;
  for (const std::string& module : modules)
    body += fmt::format("{:0{}}{}", module.size(), kSizeDigits, module);
  return fmt::format("{}{}{}", kMagic, hashText({std::as_bytes(std::span(body))}), body);
}

std::vector<std::string> unpackModules(std::span<const std::byte> binary) {
  std::string_view text(reinterpret_cast<const char*>(binary.data()), binary.size());
  const size_t header = kMagic.size() + kHashDigits;
  require(text.size() > header && text.starts_with(kMagic) &&
              text.substr(kMagic.size()).starts_with(hashText({binary.subspan(header)})),
          Problem::BadBinary, "The native binary is damaged, or not one that this zesim reads.");
  std::vector<std::string> modules;
  for (text.remove_prefix(header); !text.empty(); text.remove_prefix(kSizeDigits + modules.back().size())) {
    const size_t size = parseNumber<size_t>(text.substr(0, kSizeDigits)).value_or(SIZE_MAX);
    require(text.size() >= kSizeDigits && size <= text.size() - kSizeDigits, Problem::BadBinary,
            "The native binary is damaged.");
    modules.emplace_back(text.substr(kSizeDigits, size));
  }
  return modules;
}

}  // namespace zesim::sim

#include "sim/jit/run/printing.h"

#include <fmt/printf.h>
#include <fmt/ranges.h>

#include <bit>
#include <utility>

#include "sim/core/text/text.h"

namespace zesim::sim::jit {
namespace {

// Throws fmt::format_error, as fmt does for a conversion that it does not know.
class Printer {
 public:
  Printer(const Program& program, std::span<const uint64_t> values) : program_(program), values_(values) {}

  std::string print(uint64_t format) {
    std::string text;
    for (rest_ = stringAt(format); !rest_.empty();) {
      text += take(rest_.find('%'));
      if (rest_.starts_with("%%")) {
        text += take(2).front();
      } else if (!rest_.empty()) {
        text += convert();
      }
    }
    return text;
  }

 private:
  [[nodiscard]] std::string_view stringAt(uint64_t address) const {
    if (const auto text = program_.textAt(address)) return *text;
    throw fmt::format_error("no string literal");
  }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view takeAll(std::string_view letters) { return take(rest_.find_first_not_of(letters)); }

  // %, flags, width and precision, as in C. Then perhaps the length of a vector, such as v4, and a size.
  std::string convert() {
    constexpr std::string_view kDigits = "0123456789";
    constexpr int kWidest = 4096;
    take(1);
    std::string layout(takeAll("-+ #.*0123456789"));
    for (size_t star = 0; (star = layout.find('*')) != std::string::npos; values_ = values_.subspan(1)) {
      if (values_.empty()) throw fmt::format_error("too few operands");
      const auto number = static_cast<int32_t>(values_[0]);
      // A negative precision counts as none.
      if (number < 0 && star > 0 && layout[star - 1] == '.') {
        layout.erase(star - 1, 2);
      } else {
        layout.replace(star, 1, std::to_string(number));
      }
    }
    for (const std::string& number :
         split(layout.substr(std::min(layout.find_first_of(kDigits), layout.size())), '.')) {
      if (!number.empty() && parseNumber<int>(number).value_or(INT32_MAX) > kWidest)
        throw fmt::format_error("too wide");
    }
    const size_t count = takeAll("v").empty() ? 1 : parseNumber<size_t>(takeAll(kDigits)).value_or(0);
    const std::string_view size = takeAll("hljzt");
    const std::string_view kind = take(1);
    if (kind.empty() || count == 0 || count > values_.size()) throw fmt::format_error("too few operands");
    std::vector<std::string> parts;
    for (const uint64_t bits : std::exchange(values_, values_.subspan(count)).first(count))
      parts.push_back(convertOne(fmt::format("%{}", layout), size, kind.front(), bits));
    return fmt::format("{}", fmt::join(parts, ","));
  }

  [[nodiscard]] std::string convertOne(const std::string& start, std::string_view size, char kind,
                                       uint64_t bits) const {
    if (std::string_view("aAeEfFgG").find(kind) != std::string_view::npos)
      return fmt::sprintf(start + kind, std::bit_cast<double>(bits));
    if (kind == 's') return fmt::sprintf(start + kind, stringAt(bits));
    if (kind == 'c') return fmt::sprintf(start + kind, static_cast<char>(bits));
    if (kind == 'p') return fmt::sprintf(start + kind, std::bit_cast<void*>(bits));
    if (std::string_view("diouxX").find(kind) == std::string_view::npos)
      throw fmt::format_error("no conversion");
    // "hl" is OpenCL's name for 32 bits.
    const unsigned spare = size == "hh" ? 56 : size == "h" ? 48 : size.empty() || size == "hl" ? 32 : 0;
    const std::string whole = start + "ll" + kind;
    return kind == 'd' || kind == 'i' ? fmt::sprintf(whole, static_cast<int64_t>(bits << spare) >> spare)
                                      : fmt::sprintf(whole, bits << spare >> spare);
  }

  const Program& program_;
  std::span<const uint64_t> values_;
  std::string_view rest_;  // of the format
};

}  // namespace

std::optional<std::string> formatPrintf(const Program& program, uint64_t format,
                                        std::span<const uint64_t> values) try {
  return Printer(program, values).print(format);
} catch (const fmt::format_error&) {
  return std::nullopt;
}

}  // namespace zesim::sim::jit

#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sim/core/tensor/dims.h"

namespace zesim::sim {

// The <data> element of a layer. A getter throws Problem::BadModel if the value is malformed, or is
// missing and has no fallback.
class Attributes {
 public:
  void set(std::string name, std::string value) { values_[std::move(name)] = std::move(value); }

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] int64_t integer(std::string_view name, std::optional<int64_t> fallback = {}) const;
  [[nodiscard]] double real(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name, std::optional<bool> fallback = {}) const;
  [[nodiscard]] Dims integers(std::string_view name, const std::optional<Dims>& fallback = {}) const;
  // One of `allowed`, which are in lower case. The first is the default.
  [[nodiscard]] std::string_view choice(std::string_view name,
                                        std::initializer_list<std::string_view> allowed) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace zesim::sim

#pragma once

#include "sim/core/text/error.h"
#include "sim/core/text/text.h"

namespace zesim::sim {

// The value of an option that counts something, such as "seconds". Throws Problem::BadSetting.
template <typename Number>
Number parseCount(std::string_view option, std::string_view text, std::string_view unit = {}) {
  const Number number = parseNumber<Number>(text).value_or(0);
  require(number > 0, Problem::BadSetting, "{} cannot be '{}'. Give a whole number{}{} above 0.", option,
          text, unit.empty() ? "" : " of ", unit);
  return number;
}

}  // namespace zesim::sim

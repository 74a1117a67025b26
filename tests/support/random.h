#pragma once

#include <rapidcheck.h>

namespace zesim::test {

// rc::gen::inRange, at its full range from the first case on.
template <typename T>
rc::Gen<T> anyOf(T low, T high) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high));
}

}  // namespace zesim::test

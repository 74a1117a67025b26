#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace zesim::sim {

// Why some input cannot be used. The drivers turn each kind into a result code.
enum class Problem {
  BadSetting,       // a ZESIM_ variable or a command-line option
  BadContainer,     // the wrapping around an IR model
  BadModel,         // the IR itself
  BadOption,        // the build flags
  BadBinary,        // a native binary that is damaged, or made for something else
  TruncatedBinary,  // a native binary that ends early
  TooLarge,         // more memory than this host has
  NotSimulated,     // valid, and the device would run it, but zesim cannot
};

class Error : public std::runtime_error {
 public:
  Error(Problem problem, const std::string& message) : std::runtime_error(message), problem_(problem) {}
  [[nodiscard]] Problem problem() const { return problem_; }

 private:
  Problem problem_;
};

template <typename... Args>
[[noreturn]] void fail(Problem problem, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(problem, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void require(bool condition, Problem problem, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) fail(problem, format, std::forward<Args>(args)...);
}

}  // namespace zesim::sim

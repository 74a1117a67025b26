#pragma once

#include <fmt/ranges.h>
#include <level_zero/ze_api.h>

#include <algorithm>
#include <array>
#include <functional>
#include <stdexcept>
#include <string>

#include "sim/core/findings/rules.h"

// How a call enters a driver, and how it is refused. An entry point is an ordinary function that throws;
// `guarded` makes of it one that reports the reason and returns a code.
namespace zesim::sim {

class Refusal : public std::runtime_error {
 public:
  Refusal(ze_result_t result, Rule rule, const std::string& reason, std::string compilerLog = {})
      : std::runtime_error(reason), result_(result), rule_(rule), compilerLog_(std::move(compilerLog)) {}
  [[nodiscard]] ze_result_t result() const { return result_; }
  [[nodiscard]] Rule rule() const { return rule_; }
  // Intel's words first, so that programs which match them behave as on the device.
  [[nodiscard]] std::string buildLog() const { return fmt::format("{}zesim: {}\n", compilerLog_, what()); }

 private:
  ze_result_t result_;
  Rule rule_;
  std::string compilerLog_;
};

template <typename... Args>
[[noreturn]] void refuse(ze_result_t result, fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal(result, Rule::CallRefused, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void refuseUnless(bool condition, ze_result_t result, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) refuse(result, format, std::forward<Args>(args)...);
}

// A null pointer gives INVALID_NULL_POINTER (rule D2).
inline void requirePointer(const void* pointer, std::string_view what) {
  if (pointer == nullptr) refuse(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "The pointer to {} is null.", what);
}
template <typename T>
T& required(T* pointer, std::string_view what) {
  requirePointer(pointer, what);
  return *pointer;
}

// For use inside a catch block: what any exception means to the caller.
Refusal currentRefusal();

// For use inside a catch block: records the finding, and returns the code.
ze_result_t reportRefusal(std::string_view call) noexcept;

// A string literal as a template's argument.
template <size_t Size>
struct CallName {
  constexpr CallName(const char (&literal)[Size]) { std::copy_n(literal, Size, text); }
  char text[Size]{};
};

template <CallName Name, auto Function>
struct Guarded;

// The entry point that this thread is in, for findings to name.
inline thread_local std::string_view currentCall;

// Set while the simulator's side of a real driver's call runs on this thread. See mirroring.h.
struct Mirroring;
inline thread_local Mirroring* mirroring = nullptr;

// Why this thread's latest call failed. It has no destructor, since calls may come from exit handlers.
inline thread_local std::array<char, 1024> lastRefusal{};

// Does what every call needs around `body`: faults, exceptions and the trace.
ze_result_t enter(std::string_view call, const std::function<ze_result_t()>& body,
                  const std::function<std::string()>& arguments) noexcept;

template <typename T>
std::string argumentText(T value) {
  if constexpr (std::is_same_v<T, const char*>) {
    return value == nullptr ? "0x0" : fmt::format("\"{}\"", value);
  } else if constexpr (std::is_pointer_v<T>) {
    return fmt::format("{}", static_cast<const void*>(value));
  } else if constexpr (std::is_class_v<T>) {
    return "{...}";
  } else {
    return std::to_string(static_cast<uint64_t>(value));
  }
}

// `Function` returns a code, or nothing for SUCCESS.
template <CallName Name, typename Return, typename... Args, Return (*Function)(Args...)>
struct Guarded<Name, Function> {
  static ze_result_t call(Args... args) {
    const auto body = [&] {
      if constexpr (std::is_void_v<Return>) {
        Function(args...);
        return ZE_RESULT_SUCCESS;
      } else {
        return Function(args...);
      }
    };
    // The call has been entered already, and whoever mirrors it takes the refusal.
    if (mirroring != nullptr) return body();
    const auto arguments = [&] {
      return fmt::format("{}", fmt::join(std::array{argumentText(args)...}, ", "));
    };
    // By reference, so that std::function allocates nothing.
    return enter(Name.text, std::cref(body), std::cref(arguments));
  }
};

#define ZESIM_GUARDED(name) &::zesim::sim::Guarded<#name, &entry::name>::call

}  // namespace zesim::sim

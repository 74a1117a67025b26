#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

#include "sim/driver/calls/entry.h"

// The ways in which a driver hands bytes and text to its caller.
namespace zesim::sim {

// Into a fixed field, cut short if need be, and always terminated.
template <size_t Size>
void writeName(char (&field)[Size], std::string_view text) {
  std::fill_n(field, Size, '\0');
  text.copy(field, Size - 1);
}

// Rule G11: a size of 0, or one too large, becomes the full length; then that many bytes are copied.
template <typename Size>
void writeBytes(std::span<const std::byte> bytes, Size* size, void* out) {
  if (required(size, "the size") == 0 || *size > bytes.size()) *size = static_cast<Size>(bytes.size());
  if (out != nullptr && *size > 0) std::memcpy(out, bytes.data(), *size);
}

// Rule G14: the size counts the terminator, and a short buffer gets none.
template <typename Size>
void writeText(const std::string& text, Size* size, char* out) {
  const auto full = static_cast<Size>(text.size() + 1);
  required(size, "the size") = out == nullptr ? full : std::min(required(size, "the size"), full);
  if (out != nullptr) std::memcpy(out, text.c_str(), *size);
}

}  // namespace zesim::sim

#pragma once

#include <cstdio>
#include <string>
#include <string_view>

// What only a terminal gets.
namespace zesim::cli {

enum class Colour { Red, Yellow, Green };

// Plain unless the stream is a terminal, and NO_COLOR is unset or empty.
std::string painted(std::FILE* stream, Colour colour, std::string_view text);

// Keeps "12/40 label" on the last line of a terminal for as long as this lives.
class Progress {
 public:
  Progress(size_t count, size_t total, std::string_view label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();
};

}  // namespace zesim::cli

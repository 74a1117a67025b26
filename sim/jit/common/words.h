// SPIR-V's framing.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace zesim::sim::jit {

inline constexpr size_t kHeaderWords = 5;

// Its functions throw Problem::BadModel for an operand that is not there.
struct Words {
  uint32_t op;
  std::span<const uint32_t> operands;

  [[nodiscard]] size_t size() const { return operands.size(); }
  uint32_t operator[](size_t index) const { return from(index, 1).operands[0]; }
  // The operands from that one on, of which there have to be `fewest`.
  [[nodiscard]] Words from(size_t index, size_t fewest = 0) const;
  [[nodiscard]] std::string text(size_t index) const;
  // The index of the operand after that text.
  [[nodiscard]] size_t afterText(size_t index) const { return index + text(index).size() / 4 + 1; }
};

// These check the header and the framing, and throw Problem::BadModel.
std::vector<uint32_t> wordsOf(std::span<const std::byte> module);
std::vector<Words> splitInstructions(std::span<const uint32_t> module);

}  // namespace zesim::sim::jit

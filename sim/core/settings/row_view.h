#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace zesim::sim {

// The rows behind a kernel's pointer argument. The first starts at the pointer.
struct RowView {
  uint64_t rowBytes;
  uint64_t pitch;
  uint64_t rows = 0;  // 0 for as many as the allocation holds

  [[nodiscard]] bool isValid() const { return rowBytes > 0 && rowBytes <= pitch && pitch <= INT64_MAX / 2; }
};

// KERNEL:ARG:ROW_BYTES:PITCH_BYTES
struct DeclaredView {
  std::string kernel;
  uint32_t argument;
  RowView rows;

  // Several, with commas between them. Throws Problem::BadSetting.
  static std::vector<DeclaredView> parseList(std::string_view text);
};

}  // namespace zesim::sim

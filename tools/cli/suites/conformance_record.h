#pragma once

#include "tools/cli/output/outcome.h"
#include "zesim/target.h"

namespace zesim::cli {

// What `zesim conform --json` writes. docs/formats.md describes it.
struct ConformanceRecord {
  Target target;
  bool usesBundledLoader;
  std::string machine;  // a JSON object, from the suite
  Outcomes outcomes;

  // "zesim (Lunar Lake, driver 1.32.1)", or a real device's name.
  [[nodiscard]] std::string title() const;
  [[nodiscard]] bool has(const std::string& kind) const;  // "NPU" or "GPU"
  [[nodiscard]] std::string toJson() const;
};

// Prints where they differ, and returns 1 if any outcome does. Throws sim::Error if a file is no record.
int compareRecords(const std::string& firstPath, const std::string& secondPath);

}  // namespace zesim::cli

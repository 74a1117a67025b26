// Values that fp16 cannot hold.
#include "sim/checks/half_range.h"

#include "sim/checks/checks.h"
#include "sim/core/findings/findings.h"

namespace zesim::sim {
namespace {

class HalfRangeCheck final : public Check {
 public:
  void finish(Step& /*step*/, const Completion& completion, const Clock& /*horizon*/) override {
    reportSaturation(completion);
  }
};

}  // namespace

void reportSaturation(const Completion& completion) {
  if (!completion.saturation) return;
  const auto& [name, op] = *completion.saturation;
  if (op.empty()) {
    return report(Rule::HalfRange,
                  "Input '{}' has values beyond the range of fp16. They became ±65504. Scale them down.",
                  name);
  }
  report(Rule::HalfRange,
         "Layer '{}' ({}) is the first whose values leave the range of fp16. They became ±65504. Scale them "
         "down, or name the op in compute-layers-with-higher-precision.",
         name, op);
}

std::unique_ptr<Check> makeHalfRangeCheck() { return std::make_unique<HalfRangeCheck>(); }

}  // namespace zesim::sim

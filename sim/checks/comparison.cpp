#include "sim/checks/comparison.h"

#include <cmath>

#include "sim/core/findings/findings.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

// Of the finite values.
double rootMeanSquare(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::isfinite(value) ? value * value : 0;
  return std::sqrt(sum / static_cast<double>(values.size()));
}

Dims rowMajorIndex(int64_t position, const Dims& shape) {
  Dims index = shape;
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) index[axis] = position % shape[axis];
  return index;
}

}  // namespace

bool compareOutput(const Command& graph, size_t index, std::span<const double> device,
                   std::span<const double> simulated, double tolerance) {
  constexpr double kSmallestNormalHalf = 0x1p-14;
  const auto& arguments = graph.as<RunGraph>()->signature->arguments;
  const GraphSignature::Argument& output = arguments[index];
  const bool rounds = std::ranges::any_of(arguments, [](const auto& each) { return isFloat(each.element); });
  // A sum that nearly cancels keeps the error of its terms, so small values are judged by the output's scale.
  const double scale = rootMeanSquare(simulated);
  const double floor = isFloat(output.element) ? kSmallestNormalHalf : 1;
  size_t worst = 0;
  double worstExcess = 0;
  int64_t differing = 0;
  for (size_t i = 0; i < device.size(); ++i) {
    if (device[i] == simulated[i] || (std::isnan(device[i]) && std::isnan(simulated[i]))) continue;
    const double error = std::abs(device[i] - simulated[i]);
    const double allowed = rounds && tolerance > 0 && output.element != ElementType::Boolean
                               ? std::max(floor, tolerance * std::max(scale, std::abs(simulated[i])))
                               : 0;
    const double excess = std::isfinite(error) ? error - allowed : INFINITY;
    if (excess <= 0) continue;
    ++differing;
    if (excess > worstExcess) std::tie(worst, worstExcess) = std::pair(i, excess);
  }
  if (differing == 0) return true;
  report(Rule::HardwareDiffers,
         "{} of {} differs in {} of {}. The worst is element {}: the device gave {:.6g}, and the simulator "
         "{:.6g}. With --dump, zesim saves the job.",
         output.description, *graph.title, grouped(differing), counted(std::ssize(device), "element"),
         rowMajorIndex(static_cast<int64_t>(worst), output.storedShape), device[worst], simulated[worst]);
  return false;
}

void compareGaps(const Command& graph, size_t index, const ByteSet& gaps, const std::byte* before,
                 const std::byte* after) {
  for (const ByteRange& gap : gaps) {
    const ptrdiff_t start = gap.data() - graph.accesses[index].view.data;
    const auto [old, fresh] = std::mismatch(before + start, before + start + gap.size(), after + start);
    if (old == before + start + gap.size()) continue;
    return report(
        Rule::HardwareDiffersInGap,
        "While {} ran, byte {} from the start of {} changed from {:#04x} to {:#04x}, though it lies "
        "between that view's elements. Unless the host or another queue wrote it, the device did.",
        *graph.title, old - before, graph.accesses[index].role, std::to_integer<int>(*old),
        std::to_integer<int>(*fresh));
  }
}

}  // namespace zesim::sim

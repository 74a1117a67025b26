#include "sim/checks/comparison.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "sim/core/findings/findings.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

// Of the finite values, less those so large that they can only be markers, such as -FLT_MAX in a mask.
double rootMeanSquare(std::span<const double> values) {
  constexpr double kMarker = 1e30;
  double sum = 0;
  for (const double value : values) sum += std::abs(value) < kMarker ? value * value : 0;
  return std::sqrt(sum / static_cast<double>(values.size()));
}

// What an element of a kernel's may be off by, however small it is.
double floorOf(ElementType type) {
  if (type == ElementType::F16) return kSmallestNormalHalf;
  return isFloat(type) ? std::numeric_limits<float>::min() : 1;
}

Dims rowMajorIndex(int64_t position, const Dims& shape) {
  Dims index = shape;
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) index[axis] = position % shape[axis];
  return index;
}

struct Difference {
  int64_t elements = 0;
  size_t worst = 0;
};

// With no tolerance, values must be equal. With one, they may also be off by `floor`.
Difference findDifference(std::span<const double> device, std::span<const double> simulated, double floor,
                          double tolerance) {
  // A sum that nearly cancels keeps the error of its terms, so small values are judged by the output's scale.
  const double scale = rootMeanSquare(simulated);
  Difference difference;
  double worstExcess = 0;
  for (size_t i = 0; i < device.size(); ++i) {
    if (device[i] == simulated[i] || (std::isnan(device[i]) && std::isnan(simulated[i]))) continue;
    const double error = std::abs(device[i] - simulated[i]);
    const double allowed =
        tolerance > 0 ? std::max(floor, tolerance * std::max(scale, std::abs(simulated[i]))) : 0;
    const double excess = std::isfinite(error) ? error - allowed : INFINITY;
    if (excess <= 0) continue;
    ++difference.elements;
    if (excess > worstExcess) std::tie(difference.worst, worstExcess) = std::pair(i, excess);
  }
  return difference;
}

template <typename Stored>
std::vector<double> valuesAs(std::span<const std::byte> bytes) {
  std::vector<Stored> stored(bytes.size() / sizeof(Stored));
  std::memcpy(stored.data(), bytes.data(), bytes.size());
  return {stored.begin(), stored.end()};
}

std::vector<double> valuesOf(std::span<const std::byte> bytes, ElementType type) {
  using enum ElementType;
  if (type == F16) return valuesAs<_Float16>(bytes);
  if (isFloat(type)) return type == F32 ? valuesAs<float>(bytes) : valuesAs<double>(bytes);
  if (type == I16) return valuesAs<int16_t>(bytes);
  if (type == I32) return valuesAs<int32_t>(bytes);
  return type == I64 ? valuesAs<int64_t>(bytes) : valuesAs<uint8_t>(bytes);
}

bool isMadeOf(const ByteSet& bytes, ElementType type) {
  return std::ranges::all_of(bytes,
                             [&](ByteRange range) { return (range.begin | range.end) % sizeOf(type) == 0; });
}

// Compilers move floats as integers and as bytes. True integers, read as floats, are seldom of ordinary size.
bool agreeAsFloats(const ByteSet& bytes, std::span<const std::byte> device,
                   std::span<const std::byte> simulated, ElementType type, double tolerance) {
  constexpr double kOrdinary = 0x1p40;
  if (!isMadeOf(bytes, type)) return false;
  const std::vector<double> values = valuesOf(simulated, type);
  const double least = type == ElementType::F16 ? kSmallestNormalHalf : 1 / kOrdinary;
  const int64_t ordinary = std::ranges::count_if(
      values, [&](double value) { return std::abs(value) >= least && std::abs(value) <= kOrdinary; });
  return ordinary * 10 > (std::ssize(values) - std::ranges::count(values, 0.0)) * 9 &&
         findDifference(valuesOf(device, type), values, floorOf(type), tolerance).elements == 0;
}

// Rounding moves few integers that were floats. More than that is a fault, which in a mask is never beyond 1.
Difference findIntegerDifference(std::span<const double> device, std::span<const double> simulated,
                                 double tolerance) {
  constexpr int64_t kOneIn = 16;
  const Difference beyondRounding = findDifference(device, simulated, 1, tolerance);
  const bool isMask = std::ranges::all_of(simulated, [](double value) { return value == 0 || value == 1; });
  if (beyondRounding.elements > 0 || !isMask) return beyondRounding;
  const Difference exact = findDifference(device, simulated, 0, 0);
  return exact.elements > ceilDiv(std::ssize(device), kOneIn) ? exact : Difference{};
}

// A kernel does not say whether its integers are signed.
std::vector<double> wrappedNear(std::vector<double> values, std::span<const double> near, ElementType type) {
  const double modulus = std::ldexp(1.0, static_cast<int>(8 * sizeOf(type)));
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = near[i] + std::remainder(values[i] - near[i], modulus);
  return values;
}

int64_t offsetOfByte(const KernelOutput& output, size_t position) {
  for (const ByteRange& range : output.bytes) {
    if (position < range.size()) return static_cast<int64_t>(range.begin + position - output.origin);
    position -= range.size();
  }
  return 0;
}

}  // namespace

bool compareKernelOutput(const Command& kernel, const KernelOutput& output, std::span<const std::byte> device,
                         std::span<const std::byte> simulated, double tolerance) {
  using enum ElementType;
  if (std::ranges::equal(device, simulated)) return true;
  const bool isTyped = output.type && isMadeOf(output.bytes, *output.type);
  ElementType type = isTyped ? *output.type : U8;
  for (const ElementType disguised : {F16, F32, F64}) {
    const bool fits = !isTyped || sizeOf(disguised) == sizeOf(type) || (disguised == F32 && type == I64);
    if (tolerance > 0 && !isFloat(type) && fits &&
        agreeAsFloats(output.bytes, device, simulated, disguised, tolerance))
      return true;
  }
  // A double cannot tell all 64-bit integers apart.
  if (type == I64 && tolerance == 0 && valuesOf(device, type) == valuesOf(simulated, type)) type = U8;
  const std::vector<double> theirs = valuesOf(device, type);
  const std::vector<double> ours = valuesOf(simulated, type);
  const auto [differing, worst] =
      isFloat(type) ? findDifference(theirs, ours, floorOf(type), tolerance)
                    : findIntegerDifference(wrappedNear(theirs, ours, type), ours, tolerance);
  if (differing == 0) return true;
  const char* unit = type == output.type ? "element" : "byte";
  report(Rule::HardwareDiffers,
         "The {} of {} differs in {} of the {} that it wrote. The worst is {} {}: the device gave {:.{}g}, "
         "and the simulator {:.{}g}.",
         output.role, *kernel.title, grouped(differing), counted(std::ssize(ours), unit), unit,
         offsetOfByte(output, worst * sizeOf(type)) / sizeOf(type), theirs[worst], isFloat(type) ? 6 : 19,
         ours[worst], isFloat(type) ? 6 : 19);
  return false;
}

void compareAroundKernels(std::span<const std::byte> device, std::span<const std::byte> simulated) {
  const auto [theirs, ours] = std::ranges::mismatch(device, simulated);
  if (theirs == device.end()) return;
  report(Rule::HardwareDiffersInGap,
         "While kernels ran, a byte beside their results changed from {:#04x} to {:#04x}, though on the "
         "simulator none wrote it. Unless the host or another queue did, the device did.",
         std::to_integer<int>(*ours), std::to_integer<int>(*theirs));
}

bool compareOutput(const Command& graph, size_t index, std::span<const double> device,
                   std::span<const double> simulated, double tolerance) {
  const auto& arguments = graph.as<RunGraph>()->signature->arguments;
  const GraphSignature::Argument& output = arguments[index];
  const bool rounds = std::ranges::any_of(arguments, [](const auto& each) { return isFloat(each.element); });
  const auto [differing, worst] = isFloat(output.element)
                                      ? findDifference(device, simulated, kSmallestNormalHalf, tolerance)
                                      : findIntegerDifference(device, simulated, rounds ? tolerance : 0);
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

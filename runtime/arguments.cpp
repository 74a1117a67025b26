#include "arguments.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runs.h"

namespace zesim::detail {
namespace {

using abi::Precision;

constexpr auto kPrecisions = std::to_array<std::pair<Precision, Type>>({
    {Precision::Uint8, u8},
    {Precision::Int8, i8},
    {Precision::Uint16, u16},
    {Precision::Int16, i16},
    {Precision::Uint32, u32},
    {Precision::Int32, i32},
    {Precision::Uint64, u64},
    {Precision::Int64, i64},
    {Precision::Bf16, bf16},
    {Precision::Fp16, f16},
    {Precision::Fp32, f32},
    {Precision::Fp64, f64},
});

bool isCalled(const Argument& argument, std::string_view name) {
  return argument.name == name || std::ranges::count(argument.aliases, name) > 0;
}

Argument readArgument(const Context& context, abi::ze_graph_handle_t graph, uint32_t index) {
  // Drivers without strides do not fill in the chained struct (rule R2).
  abi::ze_graph_argument_property_strides_t strides{};
  abi::ze_graph_argument_properties_3_t properties{.pNext = &strides};
  abi::ze_graph_argument_metadata_t metadata{};
  ZESIM_CALL(*context.graphs, pfnGetArgumentProperties3, graph, index, &properties);
  ZESIM_CALL(*context.graphs, pfnGraphGetArgumentMetadata, graph, index, &metadata);

  std::vector<std::string> names(
      properties.associated_tensor_names,
      properties.associated_tensor_names + properties.associated_tensor_names_count);
  for (const char* name : {properties.debug_friendly_name, properties.name}) {
    if (*name != '\0' && std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
  if (names.empty()) names.emplace_back();
  const auto* precision =
      std::ranges::find(kPrecisions, properties.devicePrecision, &std::pair<Precision, Type>::first);
  require(precision != kPrecisions.end(), "The runtime has no type for the elements of '{}' (precision {}).",
          names[0], static_cast<uint32_t>(properties.devicePrecision));
  // The properties know no booleans, and only five dimensions (rules A3 and A5).
  Shape shape(properties.dims,
              properties.dims + std::min<size_t>(properties.dims_count, abi::kArgumentDimensions));
  Shape openAxes;
  for (size_t axis = 0; axis < std::min<size_t>(metadata.shape_size, abi::kMetadataDimensions); ++axis) {
    if (metadata.shape[axis] == UINT64_MAX) openAxes.push_back(static_cast<int64_t>(axis));
    if (axis >= abi::kArgumentDimensions) shape.push_back(static_cast<int64_t>(metadata.shape[axis]));
  }
  require(std::ranges::count(shape, -1) == 0,
          "The driver does not tell the bounds of '{}' beyond five dimensions.", names[0]);
  return {.name = names[0],
          .aliases = {names.begin() + 1, names.end()},
          .isInput = properties.type == abi::ArgumentType::Input,
          .type = metadata.data_type == abi::MetadataType::Boolean && precision->second == u8
                      ? boolean
                      : precision->second,
          .shape = shape,
          .acceptsStrides = strides.supportsDynamicStrides,
          .openAxes = openAxes};
}

// Only its name links a shape argument to its partner (rule Y2). An argument with none is static, whatever
// its metadata says (rule Y15).
void findBounded(std::vector<Argument>& arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    Argument& bounded = arguments[i];
    const auto holder = std::ranges::find_if(arguments, [&](const Argument& each) {
      const std::string_view prefix = abi::kShapeArgumentPrefix;
      return each.isInput == bounded.isInput && !each.shapeOf && each.name.starts_with(prefix) &&
             isCalled(bounded, each.name.substr(prefix.size()));
    });
    if (holder == arguments.end()) bounded.openAxes.clear();
    if (bounded.openAxes.empty()) continue;
    holder->shapeOf = i;
    // Its data is packed.
    bounded.acceptsStrides = false;
  }
}

bool hasRoomFor(const View& view, const Shape& shape) {
  return view.memory()->base + view.memory()->size - view.data() >= elementsOf(shape) * sizeOf(view.type());
}

bool overlapsItself(const View& view) {
  // Most views have each axis step over all those with smaller strides.
  const Shape& shape = view.shape();
  const Shape& strides = view.strides();
  int64_t span = 1;
  bool nests = true;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t inner = 0;
    for (size_t other = 0; other < shape.size(); ++other) {
      if (other != axis && strides[other] <= strides[axis]) inner += (shape[other] - 1) * strides[other];
    }
    nests &= shape[axis] == 1 || strides[axis] > inner;
    span += (shape[axis] - 1) * strides[axis];
  }
  if (nests) return false;
  if (view.elements() > span) return true;
  std::vector<bool> covered(span);
  forEachRun(view, [&](const std::byte* run, int64_t /*position*/, int64_t count) {
    std::fill_n(covered.begin() + (run - view.data()) / sizeOf(view.type()), count, true);
  });
  return std::ranges::count(covered, true) < view.elements();
}

bool driverCanStep(const View& view) {
  const int64_t size = sizeOf(view.type());
  for (size_t axis = 0; axis < view.shape().size(); ++axis) {
    // What hardware does with a step of 0 is unknown, and steps and offsets have 32 bits (rules S6, S9 and
    // S10).
    const int64_t stride = view.strides()[axis];
    if (stride == 0 || std::max<int64_t>(view.shape()[axis] - 1, 1) * stride * size > UINT32_MAX)
      return false;
  }
  // The driver wants room for the dense tensor, whatever the strides (rule X3).
  return hasRoomFor(view, view.shape());
}

}  // namespace

std::vector<Argument> readArguments(const Context& context, abi::ze_graph_handle_t graph,
                                    const std::vector<std::string>* strided) {
  abi::ze_graph_properties_t properties{};
  ZESIM_CALL(*context.graphs, pfnGetProperties, graph, &properties);
  std::vector<Argument> arguments;
  for (uint32_t i = 0; i < properties.numGraphArgs; ++i) {
    Argument& argument = arguments.emplace_back(readArgument(context, graph, i));
    // For output n, driver 1.30.0 says whether argument n takes strides (rule R4). So the names that the
    // compiler was given decide, and a native binary, which has none, gets no strided output.
    if (!argument.isInput && context.info.isFirstWithStrides()) {
      argument.acceptsStrides =
          strided != nullptr &&
          std::ranges::any_of(*strided, [&](const std::string& name) { return isCalled(argument, name); });
    }
    argument.acceptsStrides &= argument.shape.size() <= abi::kArgumentDimensions;
  }
  findBounded(arguments);
  return arguments;
}

size_t findArgument(const std::vector<Argument>& arguments, std::string_view name,
                    std::span<const View* const> taken) {
  size_t best = arguments.size();
  int bestRank = INT32_MAX;
  for (size_t i = 0; i < arguments.size() && bestRank > 0; ++i) {
    if (!isCalled(arguments[i], name)) continue;
    const int rank = (i < taken.size() && taken[i] != nullptr ? 2 : 0) + (arguments[i].name == name ? 0 : 1);
    if (rank < bestRank) std::tie(best, bestRank) = std::pair(i, rank);
  }
  if (best < arguments.size()) return best;
  std::vector<std::string_view> names;
  std::ranges::transform(arguments, std::back_inserter(names), &Argument::name);
  refuse("The graph has no argument '{}'. It has '{}'.", name, fmt::join(names, "', '"));
}

bool shareElements(const View& first, const View& second) {
  if (first.memory() != second.memory()) return false;
  // Each run as its start and end. An empty one comes first, so that the search below always finds a run.
  std::vector<std::pair<const std::byte*, const std::byte*>> runs(1);
  forEachRun(second, [&](const std::byte* run, int64_t /*position*/, int64_t count) {
    runs.emplace_back(run, run + count * sizeOf(second.type()));
  });
  std::ranges::sort(runs);
  bool shared = false;
  forEachRun(first, [&](const std::byte* run, int64_t /*position*/, int64_t count) {
    // The second view's runs are equally long, so only the last that starts before this run's end needs a
    // look.
    shared |= std::prev(std::ranges::lower_bound(runs, run + count * sizeOf(first.type()), {},
                                                 [](const auto& each) { return each.first; }))
                  ->second > run;
  });
  return shared;
}

bool isWithinBounds(const Argument& argument, const Shape& shape) {
  Shape longest = shape;
  for (const int64_t axis : argument.openAxes) {
    if (axis < std::ssize(shape)) longest[axis] = std::max(shape[axis], argument.shape[axis]);
  }
  return longest == argument.shape;
}

Path chooseBoundedPath(const Context& context, const Argument& argument, const View& view) {
  if (!argument.isInput) {
    require(view.isDense(), "The output '{}' is bounded, so its view must be dense.", argument.name);
    return choosePath(context, argument, view);
  }
  require(view.type() == argument.type && isWithinBounds(argument, view.shape()),
          "The argument '{}' is at most {}, and may be shorter on the axes {}, but its view is {}.",
          argument.name, toString(argument.type, argument.shape), argument.openAxes,
          toString(view.type(), view.shape()));
  // The driver wants room for the upper bounds (rule Y6).
  const bool isOurs = view.memory()->context.get() == &context;
  return isOurs && view.isDense() && hasRoomFor(view, argument.shape) ? Path::Dense : Path::Staged;
}

Path choosePath(const Context& context, const Argument& argument, const View& view) {
  if (view.type() != argument.type || view.shape() != argument.shape) {
    refuse("The argument '{}' is {}, but its view is {}.", argument.name,
           toString(argument.type, argument.shape), toString(view.type(), view.shape()));
  }
  const bool isOurs = view.memory()->context.get() == &context;
  if (view.isDense()) return isOurs ? Path::Dense : Path::Staged;
  require(argument.isInput || !overlapsItself(view),
          "The view of the output '{}', of shape {} with strides {}, has elements at the same address.",
          argument.name, view.shape(), view.strides());
  return isOurs && argument.acceptsStrides && driverCanStep(view) ? Path::Strided : Path::Staged;
}

}  // namespace zesim::detail

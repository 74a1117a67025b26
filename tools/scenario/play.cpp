#include "tools/scenario/play.h"

#include <fmt/ranges.h>

#include <cmath>

#include "sim/core/system/files.h"
#include "tools/scenario/npy.h"
#include "zesim/abi/results.h"

namespace zesim::scenario {
namespace {

// An f64 reference is a few roundings to fp16 away. Values that a file gives are held to about one.
constexpr double kReferenceTolerance = 5e-3;
constexpr double kGivenTolerance = 1e-3;

class Player {
 public:
  Player(const Scenario& scenario, std::filesystem::path saveTo)
      : scenario_(scenario), saveTo_(std::move(saveTo)) {}

  std::vector<std::string> play() {
    if (scenario_.c4) {
      attempt(
          [&] { problems_ = scenario_.c4->play(scenario_.expected.tolerance.value_or(C4Mix::kTolerance)); });
    } else if (attempt([&] { prepare(); }) && !scenario_.compileOnly) {
      results_.clear();
      for (size_t run = 0; run < scenario_.expected.results.size(); ++run) attempt([&] { runOnce(); });
    }
    checkResults();
    std::erase(problems_, "");
    return problems_;
  }

 private:
  struct Slot {
    Argument argument;
    Buffer* buffer = nullptr;
    Layout layout;
  };
  using Contents = std::map<const Buffer*, Tensor>;

  template <typename Step>
  bool attempt(Step step) {
    try {
      step();
      results_.push_back(ZE_RESULT_SUCCESS);
      return true;
    } catch (const Error& error) {
      results_.push_back(error.code());
      lastError_ = error;
      return false;
    }
  }

  Graph makeGraph(const Device& npu) const {
    const Network& network = scenario_.network;
    if (!network.binary.empty()) return npu.load(sim::readFile(network.binary));
    const Model model = network.model();
    if (!saveTo_.empty()) model.save(saveTo_ / "model.xml");
    CompileOptions options = network.options;
    if (currentTarget() != Target::Sim && !scenario_.machine.tiles.empty())
      options.config.try_emplace("NPU_TILES", scenario_.machine.tiles);
    try {
      return npu.compile(model, options);
    } catch (const Error& error) {
      if (!error.call().empty() || network.stridedNames.empty()) throw;
      // The runtime refused before it called the driver. If a strided name is wrong, point at that name in
      // the file.
      const Graph plain = npu.compile(model, {.config = options.config});
      for (const Field& name : network.stridedNames) findArgument(plain, name, name.text());
      throw;
    }
  }

  static size_t findArgument(const Graph& graph, const Field& field, const std::string& name) {
    std::vector<std::string_view> names;
    for (const Argument& argument : graph.arguments()) {
      names.push_back(argument.name);
      names.insert(names.end(), argument.aliases.begin(), argument.aliases.end());
    }
    return field.blame([&] {
      const bool isExact = std::ranges::count(names, name) > 0;
      return &graph.argument(isExact ? name : sim::findName("argument", name, names)) -
             graph.arguments().data();
    });
  }
  Slot& slotOf(const Field& field) { return slots_[findArgument(*graph_, field, field.key())]; }

  Buffer* addBuffer(const Device& npu, const std::string& name, const BufferPlan& plan) {
    Buffer& buffer = buffers_.emplace(name, npu.allocate(plan.type, plan.shape))->second;
    buffer.view().write(Tensor::read(plan.values, plan.type, plan.shape, name).values);
    return &buffer;
  }

  void prepare() {
    const Device npu = Device::open(Kind::Npu);
    graph_ = makeGraph(npu);
    if (scenario_.compileOnly) return;
    for (const auto& [name, plan] : scenario_.buffers) addBuffer(npu, name, plan);
    for (const Argument& argument : graph_->arguments())
      slots_.push_back({argument, nullptr, Layout::dense(argument.shape)});
    const auto addOwnBuffer = [&](Slot& slot, const std::optional<Field>& values) {
      slot.buffer = addBuffer(
          npu, fmt::format("of {} {}", slot.argument.isInput ? "input" : "output", slot.argument.name),
          {slot.argument.type, slot.argument.shape, values});
    };
    for (const BindingPlan& binding : scenario_.bindings) {
      Slot& slot = slotOf(binding.field);
      binding.field.require(slot.buffer == nullptr, "That argument is bound twice.");
      if (binding.buffer.empty()) {
        addOwnBuffer(slot, binding.values);
        continue;
      }
      slot = {slot.argument, &buffers_.lower_bound(binding.buffer)->second, binding.layout};
      const std::string given = toString(slot.buffer->view().type(), slot.layout.shape);
      const std::string needed = toString(slot.argument.type, slot.argument.shape);
      binding.field.require(given == needed, "The view is {}, but the argument is {}.", given, needed);
      binding.field.require(slot.argument.isInput || !slot.layout.overlapsItself(),
                            "An output cannot have two elements at one address.");
    }
    for (Slot& slot : slots_) {
      if (slot.buffer == nullptr) addOwnBuffer(slot, std::nullopt);
    }
  }

  [[nodiscard]] Contents readBuffers() const {
    Contents contents;
    for (const auto& [name, buffer] : buffers_)
      contents[&buffer] = {buffer.view().type(), buffer.view().shape(), buffer.view().read<double>()};
    return contents;
  }

  void runOnce() {
    const Contents before = readBuffers();
    std::vector<Binding> bindings;
    bindings.reserve(slots_.size());
    for (const auto& [argument, buffer, layout] : slots_)
      bindings.push_back({argument.name, buffer->view(layout.offset, layout.shape, layout.strides)});
    Job job = graph_->submit(bindings);
    job.wait();
    if (results_.size() + 1 < scenario_.expected.results.size()) return;
    for (const auto& [field, wanted] : scenario_.expected.paths) {
      const Path path = job.path(slotOf(field).argument.name);
      if (path != wanted)
        problems_.push_back(
            fmt::format("'{}' was {}, and should be {}.", field.key(), nameOf(path), nameOf(wanted)));
    }
    checkValues(before, readBuffers());
  }

  Tensors expectedValues(const Contents& before) {
    Tensors tensors;
    if (scenario_.network.reference) {
      for (const auto& [argument, buffer, layout] : slots_) {
        if (argument.isInput) tensors[argument.name] = layout.pick(before.at(buffer));
      }
      tensors = scenario_.network.reference(std::move(tensors));
    }
    for (const Field& field : scenario_.expected.values) {
      const Argument& argument = slotOf(field).argument;
      field.require(!argument.isInput, "That is an input. Values are expected of outputs.");
      tensors[argument.name] = Tensor::read(field, f64, argument.shape, "");
    }
    return tensors;
  }

  double defaultTolerance(const Argument& argument) {
    if (!isFloat(argument.type)) return 0;
    const bool isGiven = std::ranges::any_of(
        scenario_.expected.values, [&](const Field& field) { return &slotOf(field).argument == &argument; });
    return isGiven ? kGivenTolerance : kReferenceTolerance;
  }

  void checkValues(const Contents& before, const Contents& after) {
    const Tensors expected = expectedValues(before);
    Contents untouched = before;
    for (size_t i = 0; i < slots_.size(); ++i) {
      const auto& [argument, buffer, layout] = slots_[i];
      const Tensor actual = layout.pick((argument.isInput ? before : after).at(buffer));
      if (!saveTo_.empty()) writeNpy(saveTo_ / fmt::format("argument{}.npy", i), actual);
      if (argument.isInput) continue;
      for (int64_t k = 0; k < std::ssize(actual.values); ++k)
        untouched[buffer].values[layout.offsetOf(k)] = actual.values[k];
      if (!expected.contains(argument.name)) continue;
      problems_.push_back(compare(fmt::format("Output '{}'", argument.name), actual,
                                  expected.at(argument.name),
                                  scenario_.expected.tolerance.value_or(defaultTolerance(argument))));
    }
    for (const auto& [name, buffer] : buffers_)
      problems_.push_back(compare(fmt::format("Buffer '{}', outside the outputs", name), after.at(&buffer),
                                  untouched[&buffer], 0));
  }

  void checkResults() {
    const auto names = [](const std::vector<ze_result_t>& results) {
      std::vector<std::string> all;
      std::ranges::transform(results, std::back_inserter(all), abi::resultName);
      return fmt::format("{}", fmt::join(all, ", "));
    };
    const Expectation& expected = scenario_.expected;
    const std::string said = lastError_ ? lastError_->what() : "Nothing failed.";
    if (results_ != expected.results) {
      problems_.push_back(fmt::format("The result was {}, and should be {}. {}", names(results_),
                                      names(expected.results), said));
      return;
    }
    if (expected.call && *expected.call != (lastError_ ? lastError_->call() : ""))
      problems_.push_back(fmt::format("The call that fails should be {}. {}", *expected.call, said));
    for (const std::string& text : expected.log) {
      if (!lastError_ || said.find(text) == std::string::npos)
        problems_.push_back(fmt::format("The log should hold '{}'. {}", text, said));
    }
  }

  const Scenario& scenario_;
  std::filesystem::path saveTo_;
  std::optional<Graph> graph_;
  std::multimap<std::string, Buffer> buffers_;  // of two with one name, the file's comes first
  std::vector<Slot> slots_;
  std::vector<ze_result_t> results_;
  std::optional<Error> lastError_;
  std::vector<std::string> problems_;
};

}  // namespace

std::string whyNotOnHardware(const Scenario& scenario) {
  const sim::SettingTexts& wanted = scenario.machine;
  const sim::Settings settings = sim::Settings::parse(wanted);
  if (!wanted.faults.empty() || !wanted.memory.empty() || (!settings.hasNpu && !settings.hasGpu))
    return "A real device cannot be told to fail.";
  if (!scenario.network.binary.empty()) return "A stored binary suits only the driver that made it.";
  const std::vector<DeviceInfo> devices = Device::list();
  if (scenario.c4)
    return std::ranges::count(devices, Kind::Gpu, &DeviceInfo::kind) > 0 ? "" : "It needs a GPU.";
  const auto npu = std::ranges::find(devices, Kind::Npu, &DeviceInfo::kind);
  if (npu == devices.end()) return "It needs an NPU.";
  if (!wanted.device.empty() && npu->id != settings.profile.device->deviceId)
    return fmt::format("It needs {}.", settings.profile.device->title);
  // A driver does not tell its release, but these versions nearly do.
  const sim::ReleaseProfile& release = *settings.profile.release;
  if (!wanted.driver.empty() &&
      (npu->compilerVersion != release.compiler.packed() || npu->apiVersion != release.api.packed()))
    return fmt::format("It needs driver {}.", toString(release.version));
  return {};
}

std::vector<std::string> play(const Scenario& scenario, const std::filesystem::path& saveTo) {
  if (!saveTo.empty()) create_directories(saveTo);
  return Player(scenario, saveTo).play();
}

}  // namespace zesim::scenario

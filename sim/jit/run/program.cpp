#include "sim/jit/run/program.h"

#include <dlfcn.h>

#include <bit>
#include <mutex>

#include "sim/jit/common/host_math.h"
#include "sim/jit/load/build.h"
#include "sim/jit/run/group.h"

namespace zesim::sim::jit {
namespace {

uint64_t entryOf(auto* function) { return reinterpret_cast<uint64_t>(function); }

template <typename From, typename To>
To converted(From value) {
  return static_cast<To>(value);
}

// The code generator calls these by itself, and a libgcc from before release 12, as in RHEL 9, lacks them.
uint64_t findHalfConversion(std::string_view name) {
  if (name == "__extendhfsf2") return entryOf(converted<_Float16, float>);
  if (name == "__extendhfdf2") return entryOf(converted<_Float16, double>);
  if (name == "__extendhfxf2") return entryOf(converted<_Float16, long double>);
  if (name == "__truncsfhf2") return entryOf(converted<float, _Float16>);
  if (name == "__truncdfhf2") return entryOf(converted<double, _Float16>);
  if (name == "__truncxfhf2") return entryOf(converted<long double, _Float16>);
  return 0;
}

uint64_t findHostFunction(const std::string& name) {
  if (const uint64_t callback = findCallback(name); callback != 0) return callback;
  for (const auto& [function, compute] : hostFunctions()) {
    if (name == kMathSymbol + std::string(function)) return entryOf(compute);
  }
  if (const uint64_t conversion = findHalfConversion(name); conversion != 0) return conversion;
  // Whatever else the code generator calls, such as memcpy.
  static const std::array libraries = {dlopen("libm.so.6", RTLD_LAZY), dlopen("libgcc_s.so.1", RTLD_LAZY)};
  for (void* library : libraries) {
    if (void* function = dlsym(library, name.c_str())) return entryOf(function);
  }
  fail(Problem::NotSimulated, "A kernel needs the function {}, which this host lacks.", name);
}

}  // namespace

Program::Program(std::shared_ptr<const CompiledModule> module)
    : module_(std::move(module)), data_(module_->data, LoadedImage::Kind::Data, findHostFunction) {
  for (size_t i = 0; i < module_->variables.size(); ++i)
    variables_.push_back({reinterpret_cast<uint64_t>(data_.find(kVariableSymbol + std::to_string(i))),
                          module_->variables[i].bytes});
}

std::optional<std::string_view> Program::textAt(uint64_t address) const {
  for (const Extent& variable : variables_) {
    if (!variable.holds(address, 1)) continue;
    const std::string_view bytes(std::bit_cast<const char*>(address),
                                 variable.start + variable.bytes - address);
    return bytes.substr(0, bytes.find('\0'));
  }
  return std::nullopt;
}

uint64_t Program::findSymbol(const std::string& name) const {
  return name.starts_with(kVariableSymbol) ? reinterpret_cast<uint64_t>(data_.find(name))
                                           : findHostFunction(name);
}

const LoadedKernel& Program::load(size_t kernel, const ExtraChecks& checks) const {
  std::unique_lock lock(mutex_);
  if (!kernels_.contains(kernel)) {
    // Other kernels go on meanwhile. Two threads may both compile this one, and the first result counts.
    lock.unlock();
    try {
      CompiledKernel compiled = buildKernel(*module_, kernel, checks);
      LoadedKernel loaded{std::move(compiled.description),
                          {compiled.code, LoadedImage::Kind::Code,
                           [this](const std::string& name) { return findSymbol(name); }}};
      lock.lock();
      kernels_.try_emplace(kernel, std::move(loaded));
    } catch (const Error& error) {
      lock.lock();
      kernels_.try_emplace(kernel, error);
    }
  }
  const auto& result = kernels_.at(kernel);
  if (const auto* error = std::get_if<Error>(&result)) throw Error(*error);
  return std::get<LoadedKernel>(result);
}

}  // namespace zesim::sim::jit

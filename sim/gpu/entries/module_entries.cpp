#include <bit>

#include "sim/core/text/error.h"
#include "sim/driver/calls/strings.h"
#include "sim/driver/objects/build_log.h"
#include "sim/driver/objects/chain.h"
#include "sim/driver/objects/driver.h"
#include "sim/gpu/entries/entries.h"
#include "sim/gpu/kernels/module.h"
#include "sim/gpu/kernels/module_input.h"
#include "sim/gpu/kernels/native_binary.h"

namespace zesim::sim {
namespace {

using ModuleLog = BuildLog<ze_module_build_log_handle_t>;

// Hands out a log if one is wanted, and puts into it what `build` returns, or why it failed.
void withLog(ze_module_build_log_handle_t* out, ze_result_t failure,
             const std::function<std::string()>& build) {
  const auto log = std::make_shared<ModuleLog>();
  if (out != nullptr) *out = publish(log, nullptr);
  try {
    log->text = build();
  } catch (const Error& error) {
    const Refusal refusal = currentRefusal();
    log->text = refusal.buildLog();
    throw Refusal(error.problem() == Problem::BadBinary ? refusal.result() : failure,
                  refusal.rule() == Rule::GraphRefused ? Rule::CallRefused : refusal.rule(), refusal.what());
  } catch (...) {
    log->text = currentRefusal().buildLog();
    throw;
  }
}

namespace entry {

void zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                    const ze_module_desc_t* descriptor, ze_module_handle_t* out,
                    ze_module_build_log_handle_t* log) {
  lookup<Context>(context);
  lookup<Device>(device);
  requirePointer(out, "the result");
  const bool isNative = required(descriptor, "the descriptor").format == ZE_MODULE_FORMAT_NATIVE;
  checkChain(descriptor->pNext, {ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC});
  withLog(log, isNative ? ZE_RESULT_ERROR_INVALID_NATIVE_BINARY : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, [&] {
    const auto module = std::make_shared<Module>(readSources(*descriptor));
    *out = publish(module, nullptr);
    return module->describeImports();
  });
}

void zeModuleDynamicLink(uint32_t count, ze_module_handle_t* handles, ze_module_build_log_handle_t* log) {
  requirePointer(handles, "the modules");
  std::vector<std::shared_ptr<Module>> modules;
  for (uint32_t i = 0; i < count; ++i) modules.push_back(lookup<Module>(handles[i]));
  withLog(log, ZE_RESULT_ERROR_MODULE_LINK_FAILURE, [&] { return Module::link(modules), std::string(); });
}

void zeModuleDestroy(ze_module_handle_t module) { destroy<Module>(module); }
void zeModuleBuildLogDestroy(ze_module_build_log_handle_t log) { destroy<ModuleLog>(log); }
void zeModuleBuildLogGetString(ze_module_build_log_handle_t log, size_t* size, char* text) {
  writeText(lookup<ModuleLog>(log)->text, size, text);
}

void zeModuleGetNativeBinary(ze_module_handle_t module, size_t* size, uint8_t* out) {
  const std::string binary = packModules(lookup<Module>(module)->sources());
  if (out == nullptr) required(size, "the size") = 0;
  writeBytes(std::as_bytes(std::span(binary)), size, out);
}

void zeModuleGetProperties(ze_module_handle_t handle, ze_module_properties_t* out) {
  const auto module = lookup<Module>(handle);
  required(out, "the properties").flags = module->hasImports() ? ZE_MODULE_PROPERTY_FLAG_IMPORTS : 0;
}

void zeModuleGetKernelNames(ze_module_handle_t handle, uint32_t* count, const char** names) {
  const auto module = lookup<Module>(handle);
  enumerate(count, names, module->kernelNames().size(),
            [&](const char*& name, size_t i) { name = module->kernelNames()[i].c_str(); });
}

void zeModuleGetGlobalPointer(ze_module_handle_t module, const char* name, size_t* size, void** out) {
  const auto program = lookup<Module>(module)->program();
  requirePointer(name, "the name");
  const auto& variables = program->module().variables;
  const auto found = std::ranges::find_if(variables, [&](const jit::Variable& each) {
    return *name != 0 && (each.title == name || each.hostName == name);
  });
  refuseUnless(found != variables.end(), ZE_RESULT_ERROR_INVALID_GLOBAL_NAME,
               "The module has no variable '{}'.", name);
  if (size != nullptr) *size = found->bytes;
  if (out != nullptr) *out = std::bit_cast<void*>(program->variables()[found - variables.begin()].start);
}

}  // namespace entry
}  // namespace

void bindModuleEntries(EntryTable& table) {
  ZESIM_BIND(table, zeModuleCreate);
  ZESIM_BIND(table, zeModuleDynamicLink);
  ZESIM_BIND(table, zeModuleDestroy);
  ZESIM_BIND(table, zeModuleBuildLogDestroy);
  ZESIM_BIND(table, zeModuleBuildLogGetString);
  ZESIM_BIND(table, zeModuleGetNativeBinary);
  ZESIM_BIND(table, zeModuleGetProperties);
  ZESIM_BIND(table, zeModuleGetKernelNames);
  ZESIM_BIND(table, zeModuleGetGlobalPointer);
}

}  // namespace zesim::sim

#include "sim/driver/calls/process.h"

#include <dlfcn.h>
#include <pthread.h>

#include <cstdlib>

#include "sim/core/system/environment.h"
#include "sim/driver/calls/handles.h"
#include "sim/driver/calls/role.h"
#include "zesim/abi/zesim.h"

namespace zesim::sim {
namespace {

struct Anchor {
  std::once_flag made;
  std::atomic<Process*> process = nullptr;
};

constinit Anchor ownAnchor;
constinit Anchor* anchor = &ownAnchor;

// Libraries are loaded one at a time, so the later of the two drivers finds the earlier. Only one in the same
// folder counts, since it has to be of the same build.
[[gnu::constructor]] void joinOtherDriver() {
  Dl_info self{};
  dladdr(&ownAnchor, &self);
  const auto path =
      std::filesystem::path(self.dli_fname)
          .replace_filename(kHandleTag == abi::kNpuHandleTag ? abi::kGpuDriver : abi::kNpuDriver);
  void* other = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (other == nullptr) return (void)dlerror();
  auto* ask = reinterpret_cast<ze_result_t (*)(uint32_t, void**)>(dlsym(other, "zeGetGlobalProcAddrTable"));
  void* found = nullptr;
  if (ask != nullptr && ask(kAskForProcess, &found) == ZE_RESULT_SUCCESS)
    anchor = static_cast<Anchor*>(found);
}

void makeProcess() {
  anchor->process = new Process(SettingTexts::fromEnvironment(), variable(kJournalVariable), isForwarding());
  pthread_atfork([] { anchor->process.load()->beforeFork(); },
                 [] { anchor->process.load()->afterFork(false); },
                 [] { anchor->process.load()->afterFork(true); });
  // This comes before the destructors of the libraries that a job may be in.
  std::atexit([] { anchor->process.load()->scheduler.dismissWorkers(); });
}

// This comes after the program's own exit handlers, which may yet wait for their jobs.
[[gnu::destructor]] void endProcess() {
  if (anchor->process != nullptr) process().end();
}

}  // namespace

Process& process() {
  static Process& shared = []() -> Process& {
    std::call_once(anchor->made, makeProcess);
    // Each driver has its own copy of the code that reports.
    Recorder::install(&anchor->process.load()->recorder);
    return *anchor->process;
  }();
  return shared;
}

void* processAnchor() { return anchor; }

}  // namespace zesim::sim

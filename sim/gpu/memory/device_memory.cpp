#include "sim/gpu/memory/device_memory.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <csignal>
#include <map>

#include "sim/core/findings/findings.h"
#include "sim/core/system/call_stack.h"
#include "sim/core/system/fork_safe_mutex.h"
#include "sim/core/tensor/written_bits.h"
#include "sim/driver/objects/driver.h"

namespace zesim::sim {
namespace {

// Takes the pages of device memory from the host, and handles the faults that follow.
class HostFence {
 public:
  // Never destroyed, since calls may come from exit handlers.
  static HostFence& get() {
    static auto& fence = *new HostFence;
    return fence;
  }

  void add(const std::shared_ptr<Allocation>& allocation) {
    const std::scoped_lock lock(mutex_);
    fenced_[allocation->base] = allocation;
    if (openers_ == 0) protect(*allocation, PROT_NONE);
    if (std::exchange(handlesFaults_, true)) return;
    struct sigaction action {};
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &earlier_);
  }
  void open() {
    const std::scoped_lock lock(mutex_);
    if (openers_++ == 0) protectAll(PROT_READ | PROT_WRITE);
  }
  void close() {
    const std::scoped_lock lock(mutex_);
    if (--openers_ == 0) protectAll(PROT_NONE);
  }

 private:
  static void protect(const Allocation& allocation, int access) {
    mprotect(allocation.base, allocation.size, access);
  }

  void protectAll(int access) {
    std::erase_if(fenced_, [](const auto& entry) { return entry.second.expired(); });
    for (const auto& [start, each] : fenced_) {
      if (const auto allocation = each.lock()) protect(*allocation, access);
    }
  }

  // Opens the allocation that is there until the next job, so that the program can go on. Null if there is
  // none.
  std::shared_ptr<Allocation> admit(const void* address) {
    const std::scoped_lock lock(mutex_);
    const auto next = fenced_.upper_bound(address);
    auto allocation = next == fenced_.begin() ? nullptr : std::prev(next)->second.lock();
    if (!allocation || !allocation->holds(address)) return nullptr;
    protect(*allocation, PROT_READ | PROT_WRITE);
    return allocation;
  }

  // The program's own access caused it, so it holds none of the locks that a finding takes.
  static void onFault(int signal, siginfo_t* fault, void* state) {
    const int programsError = errno;
    const std::shared_ptr<Allocation> allocation = fault->si_code > 0 ? get().admit(fault->si_addr) : nullptr;
    if (!allocation) return get().passOn(signal, fault, state);
    const auto* instruction =
        std::bit_cast<const void*>(static_cast<ucontext_t*>(state)->uc_mcontext.gregs[REG_RIP]);
    report(Rule::HostAccess,
           "The host, at {}: touched byte {} of {}. Copy it, or use shared or host memory.{}",
           CallStack::here(instruction).place(), allocation->offsetOf(fault->si_addr), toString(*allocation),
           describe(allocation->history.get()));
    // What the host wrote cannot be followed.
    if (allocation->writtenBits) allocation->writtenBits->markWritten(allocation->range());
    errno = programsError;
  }

  void passOn(int signal, siginfo_t* fault, void* state) const {
    if ((earlier_.sa_flags & SA_SIGINFO) != 0) return earlier_.sa_sigaction(signal, fault, state);
    if (earlier_.sa_handler != SIG_DFL && earlier_.sa_handler != SIG_IGN) return earlier_.sa_handler(signal);
    sigaction(signal, &earlier_, nullptr);
    raise(signal);
  }

  ForkSafeMutex mutex_;
  std::map<const void*, std::weak_ptr<Allocation>> fenced_;
  int openers_ = 0;
  bool handlesFaults_ = false;
  struct sigaction earlier_ {};
};

}  // namespace

void watchDeviceMemory(const std::shared_ptr<Allocation>& allocation) {
  const ExtraChecks& checks = machine().settings.checks;
  if (checks.uninitialised) allocation->writtenBits = std::make_shared<WrittenBits>(allocation->range());
  if (checks.hostAccess) HostFence::get().add(allocation);
}

std::shared_ptr<const void> openDeviceMemory() {
  if (!machine().settings.checks.hostAccess) return nullptr;
  HostFence::get().open();
  return {&HostFence::get(), [](HostFence* fence) { fence->close(); }};
}

}  // namespace zesim::sim

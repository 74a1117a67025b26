#pragma once

#include <csetjmp>

#include "sim/jit/run/block_rules.h"
#include "sim/jit/run/judge.h"
#include "sim/jit/run/progress.h"
#include "sim/jit/run/watch/watcher.h"

namespace zesim::sim::jit {

// The address of the host's function for one of machine.h's symbols, or 0. It acts on the GroupRunner that
// is running on the calling thread.
uint64_t findCallback(std::string_view name);

// Runs work-groups of one launch on one thread, one after another.
class GroupRunner {
 public:
  // `watcher` is null unless the kernel is compiled for one.
  GroupRunner(const Launch& launch, const Memory& memory, Progress& progress, size_t task, Watcher* watcher);

  // Only a group of a cooperative launch halts before it has finished.
  enum class Halt { Finished, Polling, AtGridBarrier };
  void run(uint64_t group);
  // `groups` is how many have halted in the same way.
  void goOn(int64_t groups);
  [[nodiscard]] Halt halt() const { return halt_; }
  [[nodiscard]] bool goesOn() const { return !hasGivenUp_ && progress_.isWanted(task_); }
  [[nodiscard]] const KernelDescription& kernel() const { return kernel_; }
  [[nodiscard]] Watcher& watcher() const { return *watcher_; }
  // After the last group.
  const Violations& finish();

  // While bytes are recorded, every access to global memory comes to the host. This takes those that compiled
  // code would have let through.
  bool recordsIfPlain(uint32_t site, uint32_t origin, uint64_t start, uint64_t address, uint64_t bytes);
  bool allows(Violation access, bool isInsideItsRegion);
  // The part of a check that smaller kernels have in their own code.
  [[nodiscard]] bool isInsideItsRegion(uint32_t site, uint32_t origin, Extent region, Extent access) const;
  // Zeros, for an access that may not happen.
  uint64_t nowhere(uint64_t bytes);
  void checkBlock(uint32_t site, const Surface& surface);
  [[noreturn]] void failAssert(uint64_t condition, uint64_t file, int64_t line);
  void redeem(uint64_t ticket);
  // Of an access that may happen.
  uint64_t placeOf(uint32_t site, uint64_t address, uint64_t bytes) {
    return redirect_ ? redirected({address, bytes}, kernel_.accesses[site].writes) : address;
  }
  void* allocateFrame(uint64_t bytes);
  void printValue(uint64_t bits) { printValues_.push_back(bits); }
  // Returns 0, or -1 if it printed nothing, as OpenCL's does.
  int32_t print(uint64_t format);
  [[nodiscard]] std::string takePrinted() { return std::move(printed_); }
  [[noreturn]] void trap();
  // Stops the launch.
  [[noreturn]] void giveUp(const Violation& why);

 private:
  void startItems();
  Halt runInStep();
  [[nodiscard]] uint64_t firstWaiting() const;
  void runSubGroup(std::span<ItemState> items);
  void release(uint64_t site, std::span<ItemState> items);
  void resume(uint64_t site, std::span<ItemState> items);
  bool resumePollers();
  void runOutOfRounds(uint64_t site, std::span<ItemState> items);
  [[nodiscard]] bool isPolling(const ItemState& item) const;
  Violation divergenceAt(uint64_t site, std::span<ItemState> items);
  void record(Violation violation);
  uint64_t redirected(Extent access, bool writes);

  const Launch& launch_;
  const KernelDescription& kernel_;
  Progress& progress_;
  size_t task_;
  Watcher* watcher_;
  bool hasPolls_;
  bool hasGivenUp_ = false;
  Halt halt_ = Halt::Finished;
  int64_t resumptionsLeft_ = 0;
  std::shared_ptr<std::byte> local_;
  Judge judge_;
  Violations violations_;
  std::unique_ptr<Footprint::Marks> marks_;  // null unless bytes are recorded
  std::vector<Region> hiddenRegions_;        // the arguments' own, meanwhile
  const Redirect& redirect_;
  std::array<std::array<Window, 8>, 2> windows_{};  // the latest to read, and to write
  size_t nextWindow_ = 0;
  std::vector<ItemState> items_;
  std::shared_ptr<std::byte> frames_;
  std::vector<std::optional<Violation>> deferred_;  // by ticket, from 1
  std::vector<double> matrices_;
  std::vector<std::byte> nowhere_;
  std::vector<uint64_t> printValues_;
  std::string printed_;
  uint64_t violationsInGroup_ = 0;
  std::jmp_buf exit_{};
  GroupState state_;
};

}  // namespace zesim::sim::jit

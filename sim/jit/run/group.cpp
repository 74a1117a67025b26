#include "sim/jit/run/group.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/core/tensor/dims.h"
#include "sim/jit/run/collectives.h"
#include "sim/jit/run/printing.h"

namespace zesim::sim::jit {
namespace {

thread_local GroupRunner* running = nullptr;

// Going on from a barrier takes about as long as this many rounds of a short loop.
constexpr uint64_t kRoundsPerResumption = 4;

std::shared_ptr<std::byte> allocateAligned(uint64_t bytes) {
  static constexpr std::align_val_t kAlignment{kWidestAlignment};
  return {static_cast<std::byte*>(operator new(bytes, kAlignment)),
          [](std::byte* start) { operator delete(start, kAlignment); }};
}

// What compiled code calls. machine.h describes each.
namespace callbacks {

uint64_t judge(uint32_t site, uint32_t origin, uint64_t start, uint64_t address, uint64_t bytes,
               uint32_t isInsideItsRegion) {
  GroupRunner& runner = *running;
  const bool mayHappen =
      runner.recordsIfPlain(site, origin, start, address, bytes) ||
      runner.allows({.origin = origin, .site = site, .start = start, .address = address, .bytes = bytes},
                    isInsideItsRegion != 0);
  return mayHappen ? runner.placeOf(site, address, bytes) : 0;
}
uint64_t check(uint32_t site, uint32_t origin, uint64_t start, uint64_t span, uint64_t address,
               uint64_t bytes) {
  GroupRunner& runner = *running;
  const bool isInside = runner.isInsideItsRegion(site, origin, {start, span}, {address, bytes});
  if (isInside && runner.kernel().accesses[site].isAligned(address)) return address;
  const uint64_t place = judge(site, origin, start, address, bytes, isInside ? 1 : 0);
  return place != 0 ? place : runner.nowhere(bytes);
}
uint64_t watch(uint32_t site, uint32_t origin, uint64_t start, uint64_t span, uint64_t address,
               uint64_t bytes) {
  GroupRunner& runner = *running;
  const Access& access = runner.kernel().accesses[site];
  const bool isInside = runner.isInsideItsRegion(site, origin, {start, span}, {address, bytes});
  const bool happens = (isInside && access.isAligned(address)) ||
                       judge(site, origin, start, address, bytes, isInside ? 1 : 0) != 0;
  const bool isPrivate = origin >= kFirstVariable
                             ? runner.kernel().variables[origin - kFirstVariable].isPrivate
                             : origin == kLostOrigin && isInside;
  runner.watcher().expect({site, origin, start, address, bytes, isPrivate ? Space::Private : Space::Global},
                          happens);
  if (happens) return address;
  return access.isBulk ? 0 : runner.nowhere(bytes);
}
uint32_t accessed(Effect effect, uint32_t provenance) {
  return running->watcher().accessed(effect, provenance);
}
void fence(uint64_t scope, uint64_t semantics) { running->watcher().fence({scope, semantics}); }
void decided(uint32_t decision, uint32_t provenance) { running->watcher().decided(decision, provenance); }
void checkBlock(uint32_t site, uint64_t base, int64_t width, int64_t height, int64_t pitch, int64_t column) {
  running->checkBlock(site, {base, width, height, pitch, column});
}
[[noreturn]] void failAssert(uint64_t condition, uint64_t file, int64_t line) {
  running->failAssert(condition, file, line);
}
void redeem(uint64_t ticket) { running->redeem(ticket); }
void* allocateFrame(uint64_t bytes) { return running->allocateFrame(bytes); }
void printValue(uint64_t bits) { running->printValue(bits); }
int32_t print(uint64_t format) { return running->print(format); }
[[noreturn]] void trap() { running->trap(); }
[[noreturn]] void giveUp(uint32_t loop) {
  running->giveUp({.rule = Rule::KernelNeverEnds, .source = running->kernel().loops[loop]});
}

}  // namespace callbacks
}  // namespace

uint64_t findCallback(std::string_view name) {
  const auto addressOf = [](auto* function) { return reinterpret_cast<uint64_t>(function); };
  for (const auto& [symbol, address] : std::to_array<std::pair<std::string_view, uint64_t>>(
           {{kJudgeSymbol, addressOf(&callbacks::judge)},
            {kRedeemSymbol, addressOf(&callbacks::redeem)},
            {kCheckSymbol, addressOf(&callbacks::check)},
            {kWatchSymbol, addressOf(&callbacks::watch)},
            {kAccessedSymbol, addressOf(&callbacks::accessed)},
            {kFenceSymbol, addressOf(&callbacks::fence)},
            {kDecidedSymbol, addressOf(&callbacks::decided)},
            {kCheckBlockSymbol, addressOf(&callbacks::checkBlock)},
            {kAssertSymbol, addressOf(&callbacks::failAssert)},
            {kAllocateFrameSymbol, addressOf(&callbacks::allocateFrame)},
            {kPrintValueSymbol, addressOf(&callbacks::printValue)},
            {kPrintSymbol, addressOf(&callbacks::print)},
            {kTrapSymbol, addressOf(&callbacks::trap)},
            {kGiveUpSymbol, addressOf(&callbacks::giveUp)}})) {
    if (name == symbol) return address;
  }
  return 0;
}

GroupRunner::GroupRunner(const Launch& launch, const Memory& memory, Progress& progress, size_t task,
                         Watcher* watcher)
    : launch_(launch),
      kernel_(launch.description()),
      progress_(progress),
      task_(task),
      watcher_(watcher),
      hasPolls_(std::ranges::count(kernel_.collectives, Collective::Kind::Poll, &Collective::kind) > 0),
      local_(allocateAligned(launch.localBytes())),
      judge_(launch, memory.find, {reinterpret_cast<uint64_t>(local_.get()), launch.localBytes()}),
      marks_(memory.footprint == nullptr ? nullptr : std::make_unique<Footprint::Marks>(*memory.footprint)),
      redirect_(memory.redirect),
      items_(kernel_.collectives.empty() ? 0 : launch.itemsPerGroup()) {
  uint32_t share = 0;
  for (const Collective& collective : kernel_.collectives) {
    if (collective.kind == Collective::Kind::Product)
      share = std::max(share, collective.product.bounds(kernel_.subGroupSize).back());
  }
  matrices_.resize(share * items_.size());
  for (size_t i = 0; share > 0 && i < items_.size(); ++i) items_[i].matrices = &matrices_[i * share];
  state_.groups = launch.groups;
  state_.groupSize = launch.groupSize;
  state_.globalOffset = launch.globalOffset;
  state_.localStart = reinterpret_cast<uint64_t>(local_.get());
  state_.localBytes = launch.localBytes();
  state_.mostRounds = launch.mostRounds;
  state_.variableMask = marks_ ? 0 : UINT64_MAX;
  state_.regions.back() = {};
  hiddenRegions_.resize(marks_ ? launch.arguments.size() : 0);
  uint64_t localEnd = kernel_.localBytes;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    std::byte* slot = &state_.arguments[kernel_.parameters[i].offset];
    if (kernel_.parameters[i].kind == Parameter::Kind::Local) {
      if (argument.localBytes > 0) localEnd = roundUp(localEnd, kWidestAlignment);
      state_.regions[i] = {state_.localStart + localEnd, argument.localBytes};
      std::memcpy(slot, &state_.regions[i].start, sizeof(uint64_t));
      localEnd += argument.localBytes;
    } else {
      // Nothing keeps an embedded pointer's memory alive, so the host looks it up at each access.
      state_.regions[i] =
          kernel_.parameters[i].kind == Parameter::Kind::Embedded ? Region() : regionOf(argument);
      std::ranges::copy(argument.value, slot);
      // With no span, compiled code's own check fails, and it asks the host.
      if (marks_) hiddenRegions_[i] = std::exchange(state_.regions[i], {state_.regions[i].start});
    }
  }
}

const Violations& GroupRunner::finish() {
  if (marks_) marks_->handIn();
  return violations_;
}

void GroupRunner::run(uint64_t group) {
  running = this;
  state_.group = unflatten(group, launch_.groups);
  violationsInGroup_ = 0;
  state_.ticket = 0;
  deferred_.clear();
  // A device leaves there what was there. All bits set is a NaN, so reading it too early shows on every run.
  std::memset(local_.get(), 0xff, state_.localBytes);
  if (watcher_ != nullptr) watcher_->startGroup(state_);
  // No frame from here to a callback has a destructor.
  if (setjmp(exit_) != 0) return;
  if (items_.empty()) return reinterpret_cast<GroupFunction*>(launch_.kernel->entry)(&state_);
  startItems();
  halt_ = runInStep();
}

void GroupRunner::goOn(int64_t groups) {
  running = this;
  const bool isAtBarrier = std::exchange(halt_, Halt::Finished) == Halt::AtGridBarrier;
  if (watcher_ != nullptr) watcher_->resumeGroup(state_);
  if (setjmp(exit_) != 0) return;
  if (isAtBarrier) {
    const auto all = static_cast<int64_t>(launch_.groupCount());
    Violation divergence = divergenceAt(firstWaiting(), items_);
    divergence.numbers = {groups, all};
    if (groups < all) record(divergence);
    release(firstWaiting(), items_);
  }
  halt_ = runInStep();
}

uint64_t GroupRunner::firstWaiting() const {
  const auto waiting = std::ranges::find_if(
      items_, [](const ItemState& item) { return item.collective != ItemState::kFinished; });
  return waiting == items_.end() ? ItemState::kFinished : waiting->collective;
}

void GroupRunner::startItems() {
  auto* start = reinterpret_cast<ItemFunction*>(launch_.kernel->entry);
  resumptionsLeft_ = static_cast<int64_t>(launch_.mostRounds / kRoundsPerResumption);
  state_.item = 0;
  for (uint32_t z = 0; z < launch_.groupSize[2]; ++z) {
    for (uint32_t y = 0; y < launch_.groupSize[1]; ++y) {
      for (uint32_t x = 0; x < launch_.groupSize[0]; ++x, ++state_.item)
        start(&state_, &items_[state_.item], x, y, z);
    }
  }
}

GroupRunner::Halt GroupRunner::runInStep() {
  const bool hasSubGroups = !std::ranges::all_of(kernel_.collectives, &Collective::wholeGroup);
  while (true) {
    for (size_t first = 0; hasSubGroups && first < items_.size(); first += kernel_.subGroupSize)
      runSubGroup(
          std::span(items_).subspan(first, std::min<size_t>(kernel_.subGroupSize, items_.size() - first)));
    if (hasPolls_ && resumePollers()) {
      if (launch_.isCooperative) return Halt::Polling;
      continue;
    }
    const uint64_t site = firstWaiting();
    if (site == ItemState::kFinished) return Halt::Finished;
    if (kernel_.collectives[site].wholeGrid && launch_.isCooperative) return Halt::AtGridBarrier;
    release(site, items_);
  }
}

bool GroupRunner::isPolling(const ItemState& item) const {
  return item.collective != ItemState::kFinished &&
         kernel_.collectives[item.collective].kind == Collective::Kind::Poll;
}

// Until each item has finished or waits for the whole group, or one polls for what another sub-group may
// write.
void GroupRunner::runSubGroup(std::span<ItemState> items) {
  uint64_t site = ItemState::kFinished;
  const auto holdsItUp = [&](const ItemState& item) {
    if (!isPolling(item)) return false;
    const uint32_t loop = kernel_.collectives[item.collective].loops.front();
    return item.collective == site || std::ranges::count(kernel_.collectives[site].loops, loop) == 0;
  };
  while ((site = nextInSubGroup(kernel_, items, site)) != ItemState::kFinished &&
         !(hasPolls_ && std::ranges::any_of(items, holdsItUp)))
    release(site, items);
}

// Gives each one more round. Returns whether there were any.
bool GroupRunner::resumePollers() {
  bool any = false;
  for (ItemState& item : items_) {
    if (!isPolling(item)) continue;
    any = true;
    resume(item.collective, {&item, 1});
  }
  return any;
}

// Blames the first item that waits there. It is no violation if all have arrived.
Violation GroupRunner::divergenceAt(uint64_t site, std::span<ItemState> items) {
  const ItemState& first = *std::ranges::find(items, site, &ItemState::collective);
  state_.item = &first - items_.data();
  const auto isWithIt = [&](const ItemState& item) {
    return item.collective == site && item.round == first.round;
  };
  return {.rule = Rule::BarrierDivergence,
          .site = static_cast<uint32_t>(site),
          .arrived = static_cast<uint64_t>(std::ranges::count_if(items, isWithIt)),
          .expected = items.size()};
}

// Those that wait there go on, even if others never came.
void GroupRunner::release(uint64_t site, std::span<ItemState> items) {
  if (watcher_ != nullptr) watcher_->meet(site, items, items.data() - items_.data());
  resolve(kernel_, site, items);
  if (kernel_.collectives[site].needsAll) {
    if (const Violation divergence = divergenceAt(site, items); divergence.arrived < items.size())
      record(divergence);
  }
  resume(site, items);
}

void GroupRunner::resume(uint64_t site, std::span<ItemState> items) {
  if (resumptionsLeft_ < 0) runOutOfRounds(site, items);
  for (ItemState& item : items) {
    if (item.collective != site) continue;
    state_.item = &item - items_.data();
    --resumptionsLeft_;
    launch_.kernel->resume(item.frame);
  }
}

void GroupRunner::runOutOfRounds(uint64_t site, std::span<ItemState> items) {
  // It may be waiting for an earlier group, on another thread.
  if (progress_.waitForThoseBefore(task_) && goesOn()) {
    resumptionsLeft_ = static_cast<int64_t>(launch_.mostRounds / kRoundsPerResumption);
    return;
  }
  const auto atBarrier = std::ranges::find_if(items_, [&](const ItemState& item) {
    return item.collective != ItemState::kFinished && kernel_.collectives[item.collective].wholeGroup;
  });
  if (atBarrier != items_.end() && !kernel_.collectives[site].wholeGroup)
    record(divergenceAt(atBarrier->collective, items_));
  state_.item = &*std::ranges::find(items, site, &ItemState::collective) - items_.data();
  giveUp({.rule = Rule::KernelNeverEnds, .source = kernel_.collectives[site].source});
}

void GroupRunner::giveUp(const Violation& why) {
  hasGivenUp_ = true;
  progress_.stopAfter(task_);
  record(why);
  std::longjmp(exit_, 1);
}

void GroupRunner::record(Violation violation) {
  violation.item = launch_.globalId(state_.group, state_.item);
  violations_.add(violation);
  // A loop that looks for a value beyond its array, or waits for items that have gone, would never end.
  constexpr uint64_t kMostInOneGroup = 1'000'000;
  if (++violationsInGroup_ == kMostInOneGroup) std::longjmp(exit_, 1);
}

inline bool GroupRunner::recordsIfPlain(uint32_t site, uint32_t origin, uint64_t start, uint64_t address,
                                        uint64_t bytes) {
  if (!marks_) return false;
  const Access& access = kernel_.accesses[site];
  if (!access.isAligned(address)) return false;
  if (origin >= kFirstVariable) {
    const Variable& variable = kernel_.variables[origin - kFirstVariable];
    if (variable.isConstant || !Extent{start, variable.bytes}.holds(address, bytes)) return false;
  } else if (origin >= hiddenRegions_.size() || !isInside(hiddenRegions_[origin], address, bytes)) {
    return false;
  }
  marks_->mark(std::min(origin, kFirstVariable), access, address, bytes);
  return true;
}

bool GroupRunner::allows(Violation access, bool isInsideItsRegion) {
  if (marks_ && access.origin < hiddenRegions_.size())
    isInsideItsRegion |= isInside(hiddenRegions_[access.origin], access.address, access.bytes);
  if (judge_.condemns(access, isInsideItsRegion)) {
    constexpr size_t kMostDeferred = 65536;
    if (judge_.mayBeHarmless(access) && deferred_.size() < kMostDeferred) {
      deferred_.emplace_back(access);
      state_.ticket = deferred_.size();
    } else {
      record(access);
    }
    return false;
  }
  if (marks_ && !Extent{state_.localStart, state_.localBytes}.holds(access.address, access.bytes))
    marks_->mark(std::min(access.origin, kFirstVariable), kernel_.accesses[access.site], access.address,
                 access.bytes);
  return true;
}

inline bool GroupRunner::isInsideItsRegion(uint32_t site, uint32_t origin, Extent region,
                                           Extent access) const {
  if (origin < kMostArguments) return isInside(state_.regions[origin], access.start, access.bytes);
  return region.holds(access.start, access.bytes) &&
         (origin < kFirstVariable || !kernel_.accesses[site].writes ||
          !kernel_.variables[origin - kFirstVariable].isConstant);
}

void GroupRunner::redeem(uint64_t ticket) {
  if (const std::optional<Violation> read = std::exchange(deferred_[ticket - 1], std::nullopt)) record(*read);
}

uint64_t GroupRunner::nowhere(uint64_t bytes) {
  nowhere_.assign(bytes + kWidestAlignment, {});
  return roundUp(reinterpret_cast<int64_t>(nowhere_.data()), kWidestAlignment);
}

void GroupRunner::checkBlock(uint32_t site, const Surface& surface) {
  const uint64_t lanes = std::min<uint64_t>(kernel_.subGroupSize, launch_.itemsPerGroup() - state_.item);
  if (const std::optional<Violation> violation = judgeBlock(kernel_, site, surface, lanes))
    record(*violation);
}

void GroupRunner::failAssert(uint64_t condition, uint64_t file, int64_t line) {
  const auto text = [&](uint64_t address) { return launch_.program->textAt(address).value_or("?"); };
  record({.rule = Rule::KernelAssert, .source = text(file), .text = text(condition), .numbers = {line}});
  std::longjmp(exit_, 1);
}

uint64_t GroupRunner::redirected(Extent access, bool writes) {
  const auto holdsIt = [&](const Window& window) { return window.extent.holds(access.start, access.bytes); };
  auto& windows = windows_[writes ? 1 : 0];
  if (const auto* known = std::ranges::find_if(windows, holdsIt); known != windows.end())
    return access.start + known->shift;
  if (access.bytes == 0 || holdsIt({{state_.localStart, state_.localBytes}})) return access.start;
  const Window& window = windows[nextWindow_++ % windows.size()] = redirect_(access, writes);
  if (!holdsIt(window)) giveUp({.rule = Rule::NotShadowed});
  return access.start + window.shift;
}

// All of a kernel's frames have one size.
void* GroupRunner::allocateFrame(uint64_t bytes) {
  bytes = roundUp(bytes, kWidestAlignment);
  if (!frames_) frames_ = allocateAligned(bytes * items_.size());
  return frames_.get() + state_.item * bytes;
}

int32_t GroupRunner::print(uint64_t format) {
  const std::vector<uint64_t> values = std::exchange(printValues_, {});
  if (printed_.size() >= kMostPrintedBytes) return -1;
  const std::optional<std::string> text = formatPrintf(*launch_.program, format, values);
  printed_ += text.value_or("");
  return text ? 0 : -1;
}

void GroupRunner::trap() {
  record({.rule = Rule::KernelTrap});
  std::longjmp(exit_, 1);
}

}  // namespace zesim::sim::jit
